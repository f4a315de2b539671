import type { LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import styles from './button.module.css';

type ButtonProps = ComponentProps<'button'> & { variant?: 'primary' | 'plain' | 'ghost'; icon?: LucideIcon };

export function Button({ variant = 'plain', icon: Icon, children, ...props }: ButtonProps): ReactNode {
  return (
    <button type="button" className={styles.button} data-variant={variant} {...props}>
      {Icon && <Icon />}
      {children}
    </button>
  );
}

type IconButtonProps = ComponentProps<'button'> & { icon: LucideIcon; label: string };

export function IconButton({ label, ...props }: IconButtonProps): ReactNode {
  return <Button variant="ghost" className={styles.iconButton} aria-label={label} title={label} {...props} />;
}

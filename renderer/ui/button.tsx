import type { LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { refusalFor } from '#renderer/api/rights.ts';
import type { Role } from '#shared/features/users.ts';
import styles from './button.module.css';

type Restricted = ComponentProps<'button'> & {
  /** For a user without this role the button is disabled, and says why. */
  needs?: Role;
};

type ButtonProps = Restricted & { variant?: 'primary' | 'danger' | 'plain' | 'ghost'; icon?: LucideIcon };

export function Button({ variant = 'plain', icon: Icon, needs, children, ...props }: ButtonProps): ReactNode {
  const refusal = refusalFor(needs);
  return (
    <button
      type="button"
      className={styles.button}
      data-variant={variant}
      {...props}
      {...(refusal && { disabled: true, title: refusal })}
    >
      {Icon && <Icon />}
      {children}
    </button>
  );
}

type IconButtonProps = Restricted & { icon: LucideIcon; label: string };

export function IconButton({ label, ...props }: IconButtonProps): ReactNode {
  return <Button variant="ghost" className={styles.iconButton} aria-label={label} title={label} {...props} />;
}

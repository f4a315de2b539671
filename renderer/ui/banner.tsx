import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import styles from './banner.module.css';

type BannerProps = Readonly<{
  tone: 'quiet' | 'warn' | 'bad';
  icon: LucideIcon;
  label: string;
  actions?: ReactNode;
  children: ReactNode;
}>;

/** A strip across a panel for a state that lasts until the user acts. */
export function Banner({ tone, icon: Icon, label, actions, children }: BannerProps): ReactNode {
  return (
    <section className={styles.banner} data-tone={tone} aria-label={label}>
      <Icon />
      <p>{children}</p>
      {actions}
    </section>
  );
}

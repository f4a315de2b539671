import { ChevronRight, X } from 'lucide-react';
import { useEffect, useRef, type ReactNode } from 'react';
import { IconButton } from './button.tsx';
import styles from './layout.module.css';

type PageProps = Readonly<{
  title: string;
  parent?: Readonly<{ label: string; href: string }>;
  /** Shown after the title. */
  subtitle?: ReactNode;
  actions?: ReactNode;
  /** A line under the title. */
  about?: ReactNode;
  /** A row of links under the title. */
  tabs?: ReactNode;
  drawer?: ReactNode;
  children: ReactNode;
}>;

export function Page({ title, parent, subtitle, actions, about, tabs, drawer, children }: PageProps): ReactNode {
  const heading = useRef<HTMLHeadingElement>(null);
  // Tab goes on from the new page, and a screen reader names it.
  useEffect(() => {
    if (document.activeElement?.matches('body, [data-leads-to-page]')) heading.current?.focus();
  }, []);
  return (
    <>
      <title>{`${title} – Colophon`}</title>
      <header className={styles.header} data-continued={tabs || about ? '' : undefined}>
        {parent && (
          <>
            <a href={parent.href}>{parent.label}</a>
            <ChevronRight />
          </>
        )}
        <h1 ref={heading} tabIndex={-1}>
          {title}
        </h1>
        {subtitle}
        <Spacer />
        {actions}
      </header>
      {about && <div className={styles.about}>{about}</div>}
      {tabs && (
        <nav className={styles.tabs} aria-label={title}>
          {tabs}
        </nav>
      )}
      <WithDrawer drawer={drawer}>{children}</WithDrawer>
    </>
  );
}

export function WithDrawer({ drawer, children }: { drawer: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div className={styles.split}>
      <div className={styles.column}>{children}</div>
      {drawer}
    </div>
  );
}

type DrawerProps = Readonly<{ title: string; onClose?: () => void; children: ReactNode }>;

/** A panel on the right that leaves the page usable beside it. */
export function Drawer({ title, onClose, children }: DrawerProps): ReactNode {
  const panel = useRef<HTMLElement>(null);
  const closable = onClose !== undefined;
  // Opened with the keyboard, it takes the focus, and gives it back on closing.
  useEffect(() => {
    const opener = document.activeElement;
    if (!closable || !(opener instanceof HTMLButtonElement) || !opener.matches(':focus-visible')) return undefined;
    if (panel.current?.contains(opener)) return undefined;
    panel.current?.focus();
    return () => {
      if (document.activeElement === document.body) opener.focus();
    };
  }, [closable]);
  return (
    <aside
      ref={panel}
      tabIndex={-1}
      className={styles.drawer}
      aria-label={title}
      onKeyDown={(event) => event.key === 'Escape' && !event.defaultPrevented && onClose?.()}
    >
      <Toolbar>
        <h2>{title}</h2>
        <Spacer />
        {onClose && <IconButton icon={X} label={`Close ${title.toLowerCase()}`} onClick={onClose} />}
      </Toolbar>
      <Scroll>{children}</Scroll>
    </aside>
  );
}

export function Toolbar({ children }: { children: ReactNode }): ReactNode {
  return <div className={styles.toolbar}>{children}</div>;
}

/** A label that is left to screen readers when its toolbar or page header is narrow. */
export function WideLabel({ children }: { children: string }): ReactNode {
  return <span className={styles.wideLabel}>{children}</span>;
}

export function StatusBar({ children }: { children: ReactNode }): ReactNode {
  return <div className={styles.status}>{children}</div>;
}

export function Scroll({ children }: { children: ReactNode }): ReactNode {
  return <div className={styles.scroll}>{children}</div>;
}

export function Spacer(): ReactNode {
  return <span className={styles.spacer} />;
}

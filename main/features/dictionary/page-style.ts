/** The page is read outside the app, in any browser and on paper, so it has a style of its own. */
export const PAGE_STYLE = `
:root { color-scheme: light dark; --page: #fff; --panel: #f7f7f6; --line: #e4e4e2; --ink: #1c1d22; --soft: #5d606b;
  --accent: #334cc4; --accent-tint: #edf0fd; --good: #15703f; --warn: #875400; --warn-tint: #fdf1d8; --bad: #ba2a2a; }
@media screen and (prefers-color-scheme: dark) {
  :root { --page: #18191c; --panel: #1f2024; --line: #303138; --ink: #e8e9ec; --soft: #a2a6b1; --accent: #a0b0ff;
    --accent-tint: #252c4a; --good: #68d197; --warn: #e9ba63; --warn-tint: #332a17; --bad: #ff9590; }
}
* { box-sizing: border-box; }
body { margin: 0; background: var(--page); color: var(--ink); overflow-wrap: break-word;
  font: 14px/1.5 -apple-system, BlinkMacSystemFont, 'Segoe UI', Inter, system-ui, sans-serif; }
a { color: var(--accent); text-decoration: none; }
a:hover { text-decoration: underline; }
nav { position: fixed; inset: 0 auto 0 0; width: 240px; padding: 32px 12px; overflow: auto; background: var(--panel);
  border-right: 1px solid var(--line); }
nav a { display: block; padding: 4px 12px; overflow: hidden; border-radius: 6px; color: var(--soft); font-size: 13px;
  text-overflow: ellipsis; white-space: nowrap; }
nav a:first-child { margin-bottom: 8px; color: var(--ink); font-weight: 600; }
nav a:hover { background: var(--accent-tint); color: var(--accent); text-decoration: none; }
main { max-width: 1180px; margin-left: 240px; padding: 32px 48px 96px; }
h1 { margin: 0; font-size: 28px; letter-spacing: -0.02em; }
h2 { margin: 0; font-size: 20px; letter-spacing: -0.01em; }
h3 { margin: 28px 0 6px; font-size: 14px; }
p { max-width: 76ch; margin: 6px 0; white-space: pre-line; }
header { margin-bottom: 24px; }
header p, small, .soft { color: var(--soft); }
small { display: block; font-size: 12px; }
section { margin-top: 64px; scroll-margin-top: 24px; }
dl { display: flex; flex-wrap: wrap; gap: 10px 32px; margin: 16px 0; padding: 12px 16px; border-radius: 8px; background: var(--panel); }
dl div { min-width: 0; }
dt { color: var(--soft); font-size: 12px; }
dd { margin: 0; }
table { width: 100%; border-collapse: collapse; table-layout: fixed; font-size: 13px; }
th, td { padding: 7px 16px 7px 0; border-bottom: 1px solid var(--line); text-align: left; vertical-align: baseline; }
td { white-space: pre-line; }
thead th { position: sticky; top: 0; background: var(--page); color: var(--soft); font-size: 12px; font-weight: 500; }
tbody th { font-weight: 600; }
tbody th small { font-weight: 400; }
tr { scroll-margin-top: 80px; break-inside: avoid; }
tr:target { background: var(--accent-tint); }
.number { font-variant-numeric: tabular-nums; text-align: right; }
code, pre { font: 12.5px/1.6 ui-monospace, 'SF Mono', Menlo, Consolas, monospace; }
pre { margin: 0; padding: 12px 16px; border-radius: 8px; background: var(--panel); white-space: pre-wrap; }
.level { padding: 1px 6px; border-radius: 4px; background: var(--line); font-size: 11px; font-weight: 600; letter-spacing: 0;
  white-space: nowrap; print-color-adjust: exact; }
h2 .level { margin-left: 6px; vertical-align: 3px; }
.P2 { background: var(--accent-tint); color: var(--accent); }
.P3 { background: var(--warn-tint); color: var(--warn); }
.P4 { background: var(--bad); color: var(--page); }
.Unclassified { padding: 0; background: none; color: var(--soft); font-weight: 400; }
.Passed { color: var(--good); }
.Warning { color: var(--warn); }
.Failed { color: var(--bad); font-weight: 600; }
@media print, (max-width: 900px) { nav { display: none; } main { margin: 0; padding: 16px; } }
@media print { h2, h3, dl { break-after: avoid; } }
`;

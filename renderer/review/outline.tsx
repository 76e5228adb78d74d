import { Check, ListTree } from 'lucide-react';
import type { ReactNode } from 'react';
import { Header, MenuSection } from 'react-aria-components';
import type { ReviewGroup } from '#shared/review.ts';
import { DiffStat } from '../code/diff.tsx';
import { getSession } from '../state/sessions.ts';
import { Button } from '../ui/button.tsx';
import { plural } from '../ui/format.ts';
import { Menu, MenuItem } from '../ui/menu.tsx';
import { keyOf } from './diff-items.ts';
import { FileName } from './file-name.tsx';
import styles from './panel.module.css';
import { shownList } from './place.ts';
import { GROUP_STATES } from './words.ts';

export function FileMenu({ groups }: { groups: ReviewGroup[] }): ReactNode {
  const paths = new Set(groups.flatMap(({ files }) => files.map(({ path }) => path)));
  const trigger = (
    <Button variant="ghost" size="small" icon={ListTree}>
      {plural(paths.size, 'file')}
    </Button>
  );
  return (
    <Menu trigger={trigger} placement="bottom start">
      {groups.map((group) => (
        <MenuSection key={keyOf(group)}>
          <Header className={styles.heading}>{getSession(group.sessionId)?.title}</Header>
          {group.files.map(({ path }) => (
            <MenuItem key={path} onAction={() => shownList.current?.show(group, path)}>
              {path}
            </MenuItem>
          ))}
        </MenuSection>
      ))}
    </Menu>
  );
}

/** The wide view has room to keep every agent and file in sight. */
export function Outline({ groups }: { groups: ReviewGroup[] }): ReactNode {
  return (
    <nav aria-label="Agents and files" className={styles.outline}>
      {groups.map((group) => (
        <section key={keyOf(group)}>
          <button type="button" onClick={() => shownList.current?.show(group)}>
            <b className="truncate">{getSession(group.sessionId)?.title}</b>
            <span className={styles.change}>{GROUP_STATES[group.state]}</span>
          </button>
          {group.files.map((file) => (
            <button type="button" key={file.path} onClick={() => shownList.current?.show(group, file.path)}>
              <FileName {...file} />
              {file.viewed ? <Check size={13} role="img" aria-label="Viewed" /> : <DiffStat {...file} />}
            </button>
          ))}
        </section>
      ))}
    </nav>
  );
}

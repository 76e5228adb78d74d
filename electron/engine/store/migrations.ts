/** Entry N takes a database from version N to N + 1. A released entry never changes: add another. */
export const MIGRATIONS: readonly string[] = [
  `
  CREATE TABLE trees (
    id TEXT PRIMARY KEY,
    owner TEXT
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    tree_id TEXT NOT NULL,
    summary TEXT NOT NULL
  ) STRICT;
  CREATE INDEX sessions_by_tree ON sessions (tree_id);

  -- Ids are never reused, so the search index can tell what it has seen.
  CREATE TABLE events (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    position INTEGER NOT NULL,
    seq INTEGER NOT NULL,
    at INTEGER NOT NULL,
    type TEXT NOT NULL,
    body TEXT NOT NULL
  ) STRICT;
  CREATE UNIQUE INDEX events_by_session ON events (session_id, position);

  CREATE TABLE inbox (
    id TEXT PRIMARY KEY,
    session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    message TEXT NOT NULL
  ) STRICT;
  CREATE INDEX inbox_by_session ON inbox (session_id);

  CREATE TABLE shelves (
    shelf TEXT NOT NULL,
    key TEXT NOT NULL,
    session_id TEXT REFERENCES sessions (id) ON DELETE CASCADE,
    value TEXT NOT NULL,
    PRIMARY KEY (shelf, key)
  ) STRICT;
  CREATE INDEX shelves_by_session ON shelves (session_id, shelf);
  `,
  `
  -- No row names a session, so deleting one erases nothing here.
  CREATE TABLE spending (
    day TEXT NOT NULL,
    project TEXT NOT NULL,
    model TEXT NOT NULL,
    agent TEXT NOT NULL,
    usage TEXT NOT NULL,
    PRIMARY KEY (day, project, model, agent)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE reservations (
    owner TEXT PRIMARY KEY,
    usd REAL NOT NULL
  ) STRICT, WITHOUT ROWID;

  INSERT INTO spending
  SELECT
    date(at / 1000, 'unixepoch', 'localtime'),
    summary ->> 'project',
    coalesce(
      (SELECT body ->> '$.reply.model' FROM events AS reply
        WHERE session_id = sessions.id AND position < spent.position AND type = 'reply' ORDER BY position DESC LIMIT 1),
      summary ->> 'model',
      ''
    ),
    summary ->> 'agent',
    json_object(
      'input', sum(body ->> '$.usage.input'),
      'cached', sum(body ->> '$.usage.cached'),
      'output', sum(body ->> '$.usage.output'),
      'usd', sum(body ->> '$.usage.usd'),
      'unpriced', json(iif(max(body ->> '$.usage.unpriced'), 'true', 'false')),
      'estimated', json(iif(max(body ->> '$.usage.estimated'), 'true', 'false'))
    )
  FROM events AS spent JOIN sessions ON sessions.id = session_id
  WHERE type = 'usage'
  GROUP BY 1, 2, 3, 4;
  `,
];

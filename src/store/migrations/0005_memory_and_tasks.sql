-- The owner's standing instructions, beside those in the config.
CREATE TABLE instructions (
    id    INTEGER PRIMARY KEY AUTOINCREMENT,
    party TEXT,                    -- NULL for everyone
    text  TEXT NOT NULL
) STRICT;

-- An agent's drafts that the owner edited, rejected or sent back. A row goes when it is forgotten or expires.
CREATE TABLE corrections (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    turn    INTEGER NOT NULL REFERENCES turns,
    version INTEGER NOT NULL,      -- of the draft
    chat    INTEGER NOT NULL REFERENCES chats,
    party   TEXT NOT NULL,
    at      INTEGER NOT NULL,
    through INTEGER,               -- the newest message that the draft answered
    draft   TEXT NOT NULL,
    ruling  TEXT NOT NULL,
    words   TEXT NOT NULL          -- the owner's text after an edit, and otherwise their reason
) STRICT;
CREATE INDEX corrections_by_party ON corrections (party, id);
CREATE INDEX corrections_by_turn ON corrections (turn);

-- The search index, by the ids of messages. src/store/index.rs fills it in the background, as far as the mark `indexed`.
CREATE VIRTUAL TABLE message_index USING fts5(tokens, tokenize = 'ascii', detail = 'none', columnsize = 0);
INSERT INTO message_index (message_index, rank) VALUES ('secure-delete', 1);

-- Those up to the mark whose text has changed since.
CREATE TABLE messages_to_index (
    message INTEGER PRIMARY KEY REFERENCES messages
) STRICT;

-- Whatever erases or changes a text takes it out of the index in the same statement.
CREATE TRIGGER messages_leave_the_index AFTER UPDATE OF text ON messages
WHEN old.text IS NOT new.text AND old.id <= (SELECT value FROM marks WHERE name = 'indexed')
BEGIN
    DELETE FROM message_index WHERE rowid = old.id;
    DELETE FROM messages_to_index WHERE message = old.id;
    INSERT INTO messages_to_index SELECT new.id WHERE new.text IS NOT NULL;
END;

-- The newest message that was stored when the summary was written.
ALTER TABLE people ADD COLUMN summarised INTEGER;
UPDATE people SET summarised =
    (SELECT id FROM messages WHERE party = people.party AND author = 'agent' ORDER BY id DESC LIMIT 1)
    WHERE summary IS NOT NULL;

-- Chats that the owner has answered alone, for an agent to draw facts and a summary from.
CREATE TABLE catch_ups (
    chat     INTEGER PRIMARY KEY REFERENCES chats,
    covered  INTEGER NOT NULL,     -- the newest message that needs no reading
    due_at   INTEGER,              -- NULL while there is nothing to read
    tries    INTEGER NOT NULL DEFAULT 0,
    asked_at INTEGER
) STRICT;
CREATE INDEX catch_ups_due ON catch_ups (due_at) WHERE due_at IS NOT NULL;

-- All that a statement shows is in the task's own row. `created_at` is when it was asked for.
ALTER TABLE tasks ADD COLUMN amount TEXT;                      -- an exact decimal, which outlives the fields
ALTER TABLE tasks ADD COLUMN part INTEGER NOT NULL DEFAULT 0;  -- above 0 for a further part under the same key
ALTER TABLE tasks ADD COLUMN confirmer TEXT;
ALTER TABLE tasks ADD COLUMN approver TEXT;                    -- NULL unless the owner has approved
ALTER TABLE tasks ADD COLUMN confirmed_at INTEGER;
ALTER TABLE tasks ADD COLUMN approved_at INTEGER;
ALTER TABLE tasks ADD COLUMN finished_at INTEGER;
ALTER TABLE tasks ADD COLUMN spent_at INTEGER;                 -- NULL while it is certain that nothing was done
CREATE INDEX tasks_by_time ON tasks (created_at);
CREATE INDEX tasks_by_spending ON tasks (workflow, spent_at) WHERE spent_at IS NOT NULL;
-- Whatever the code does, one part of a key cannot have two tasks that may run or may have run.
DROP INDEX tasks_once;
CREATE UNIQUE INDEX tasks_once ON tasks (workflow, key, part)
    WHERE state NOT IN ('cancelled', 'expired', 'execute-failed');

-- What the ledger cannot say of a task, since it holds no words.
CREATE TABLE task_events (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    task    INTEGER NOT NULL REFERENCES tasks,
    at      INTEGER NOT NULL,
    who     TEXT,
    message INTEGER REFERENCES messages,
    detail  TEXT NOT NULL          -- JSON
) STRICT;
CREATE INDEX task_events_by_task ON task_events (task, id);

-- Digests of what a task is known by, such as an order's number, without punctuation. They outlive the fields.
CREATE TABLE task_names (
    digest TEXT NOT NULL,
    task   INTEGER NOT NULL REFERENCES tasks,
    PRIMARY KEY (digest, task)
) STRICT, WITHOUT ROWID;
CREATE INDEX task_names_by_task ON task_names (task);

-- The daemon's words about tasks have a bound of their own.
ALTER TABLE attempts ADD COLUMN of_tasks INTEGER NOT NULL DEFAULT 0;

UPDATE tasks SET
    confirmer = (SELECT sender FROM messages WHERE id = progress ->> 'confirmed_by'),
    confirmed_at = (SELECT at FROM messages WHERE id = progress ->> 'confirmed_by'),
    finished_at = iif(state IN ('executed', 'execute-failed', 'cancelled', 'expired'), updated_at, NULL),
    spent_at = iif(state IN ('executing', 'executed', 'need-manual'), updated_at, NULL);
UPDATE tasks SET approver = 'owner', approved_at = steps.at
FROM (SELECT detail ->> 'task' AS task, max(at) AS at FROM ledger
      WHERE step = 'task' AND detail ->> 'state' = 'confirmed' AND (detail ->> 'approved' OR detail ->> 'by' = 'owner')
      GROUP BY 1) AS steps
WHERE steps.task = tasks.id AND progress ->> 'approved';
UPDATE tasks SET progress = json_set(progress, '$.resolved', json('true'))
WHERE state = 'execute-failed' AND id IN (
    SELECT detail ->> 'task' FROM ledger
    WHERE step = 'task' AND detail ->> 'state' = 'execute-failed' AND detail ->> 'by' = 'owner');

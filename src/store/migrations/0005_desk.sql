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

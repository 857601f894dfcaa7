-- What the owner owes someone. Its party and sender are those of its first turn.
CREATE TABLE questions (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    turn      INTEGER NOT NULL REFERENCES turns,
    chat      INTEGER NOT NULL REFERENCES chats,
    matter    TEXT NOT NULL,
    text      TEXT,                -- the agent's question or promise; NULL once forgotten or expired
    code      TEXT NOT NULL UNIQUE,
    status    TEXT NOT NULL,
    opened_at INTEGER NOT NULL,
    asked_at  INTEGER NOT NULL,    -- when its newest message was written
    reminded  INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX questions_open ON questions (chat) WHERE status = 'open';
CREATE INDEX questions_to_remind ON questions (opened_at) WHERE status = 'open' AND NOT reminded;

-- The turns that an item came of, and those that it began.
CREATE TABLE question_turns (
    turn     INTEGER PRIMARY KEY REFERENCES turns,
    question INTEGER NOT NULL REFERENCES questions,
    through  INTEGER               -- the turn's newest message that the item has taken in
) STRICT;
CREATE INDEX question_turns_by_question ON question_turns (question);

CREATE TABLE follow_ups (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    chat     INTEGER NOT NULL REFERENCES chats,
    about    TEXT NOT NULL,        -- empty once forgotten or expired
    due_at   INTEGER NOT NULL,
    set_in   INTEGER REFERENCES turns, -- whose answer asked for it; NULL if the owner did
    status   TEXT NOT NULL,
    turn     INTEGER REFERENCES turns
) STRICT;
CREATE INDEX follow_ups_pending ON follow_ups (due_at) WHERE status = 'pending';

UPDATE alerts SET cause = '{"owed":"escalation"}' WHERE cause = '"escalated"';

-- A digest finds each chat's last unanswered turns, the owner's last word and a draft's code, however much is stored.
CREATE INDEX turns_unanswered ON turns (chat)
    WHERE outcome IN ('observed', 'dry-run', 'pasted') OR outcome = 'skipped' AND json_extract(progress, '$.marked_read');
CREATE INDEX messages_by_owner ON messages (chat) WHERE author = 'owner';
CREATE INDEX alerts_by_subject ON alerts (turn, task);

-- What the owner has said of their absence. It has at most one row, which goes when it ends.
CREATE TABLE away (
    text   TEXT NOT NULL,          -- empty once forgotten or expired
    since  INTEGER NOT NULL,
    until  INTEGER NOT NULL
) STRICT;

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

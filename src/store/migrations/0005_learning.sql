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

-- Times are Unix milliseconds. Fixed words are those of the enums in src/domain.

CREATE TABLE channels (
    name       TEXT PRIMARY KEY,
    cursor     TEXT,               -- the channel's own JSON: trigger state and read position
    condition  TEXT NOT NULL DEFAULT 'ok',
    detail     TEXT NOT NULL DEFAULT '',
    last_knock INTEGER,
    last_sweep INTEGER
) STRICT;

CREATE TABLE chats (
    id             INTEGER PRIMARY KEY AUTOINCREMENT,
    channel        TEXT NOT NULL,
    handle         TEXT NOT NULL,
    is_group       INTEGER NOT NULL,
    party          TEXT NOT NULL,  -- the id of a listed person or group
    cursor         TEXT,           -- the channel's own JSON; never message text
    anchor         TEXT,
    concern        TEXT,
    concern_detail TEXT,
    takeover_until INTEGER,
    pasted         TEXT,           -- what we may have left in the input box
    UNIQUE (channel, handle, is_group)
) STRICT;
CREATE INDEX chats_pasted ON chats (id) WHERE pasted IS NOT NULL;

CREATE TABLE turns (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    chat       INTEGER NOT NULL REFERENCES chats,
    party      TEXT NOT NULL,
    sender     TEXT,
    state      TEXT NOT NULL,
    outcome    TEXT,
    reason     TEXT,
    mode       TEXT NOT NULL,      -- when it began; raising the mode later does not release it
    request_id TEXT UNIQUE,        -- of a message that the owner started
    created_at INTEGER NOT NULL,
    waiting    TEXT,
    not_before INTEGER,
    progress   TEXT NOT NULL       -- JSON: the draft, the agent's notes, and counters
) STRICT;
CREATE INDEX turns_open ON turns (id) WHERE state NOT IN ('closed', 'blocked');
CREATE INDEX turns_blocked ON turns (id) WHERE state = 'blocked';
CREATE INDEX turns_unsettled ON turns (chat) WHERE state != 'closed';
CREATE INDEX turns_by_party ON turns (party, id);

CREATE TABLE messages (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    chat        INTEGER NOT NULL REFERENCES chats,
    party       TEXT NOT NULL,
    key         TEXT NOT NULL,
    author      TEXT NOT NULL,
    kind        TEXT NOT NULL,
    sender      TEXT,
    text        TEXT,              -- NULL once forgotten or expired
    quote       TEXT,
    at          INTEGER NOT NULL,
    approximate INTEGER NOT NULL,
    doubtful    INTEGER NOT NULL,
    history     INTEGER NOT NULL,
    forgeable   INTEGER NOT NULL,
    recalled    INTEGER NOT NULL DEFAULT 0,
    route       TEXT,
    intent      TEXT,
    respect     TEXT,
    turn        INTEGER REFERENCES turns,
    UNIQUE (chat, key)
) STRICT;
CREATE INDEX messages_by_party ON messages (party, id);
CREATE INDEX messages_by_turn ON messages (turn) WHERE turn IS NOT NULL;
CREATE INDEX messages_with_text ON messages (at) WHERE text IS NOT NULL;

-- Also the reply log.
CREATE TABLE attempts (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    request_id TEXT NOT NULL UNIQUE,
    turn       INTEGER NOT NULL REFERENCES turns,
    chat       INTEGER NOT NULL REFERENCES chats,
    party      TEXT NOT NULL,
    text       TEXT NOT NULL,
    before     TEXT NOT NULL,
    status     TEXT NOT NULL,
    at         INTEGER NOT NULL,
    checks     INTEGER NOT NULL DEFAULT 0,
    check_at   INTEGER,            -- when to look for it again
    message    INTEGER REFERENCES messages
) STRICT;
-- Whatever the code does, a turn cannot hold two attempts that may have gone out.
CREATE UNIQUE INDEX attempts_once ON attempts (turn) WHERE status != 'not-sent';
CREATE INDEX attempts_by_turn ON attempts (turn);
CREATE INDEX attempts_by_chat ON attempts (chat, id);
CREATE INDEX attempts_by_party ON attempts (party, id);
CREATE INDEX attempts_by_time ON attempts (at);
CREATE INDEX attempts_to_check ON attempts (check_at) WHERE check_at IS NOT NULL;

CREATE TABLE ledger (
    id     INTEGER PRIMARY KEY AUTOINCREMENT,
    at     INTEGER NOT NULL,
    turn   INTEGER REFERENCES turns,
    chat   INTEGER REFERENCES chats,
    step   TEXT NOT NULL,
    actor  TEXT NOT NULL,
    detail TEXT NOT NULL           -- JSON of ids and fixed words; never message text
) STRICT;
CREATE INDEX ledger_by_turn ON ledger (turn) WHERE turn IS NOT NULL;
CREATE INDEX ledger_by_task ON ledger (json_extract(detail, '$.task')) WHERE step = 'task';

CREATE TABLE alerts (
    id     INTEGER PRIMARY KEY AUTOINCREMENT,
    key    TEXT NOT NULL UNIQUE,   -- so that one cause is told once
    at     INTEGER NOT NULL,
    notice TEXT NOT NULL,
    party  TEXT,
    turn   INTEGER REFERENCES turns,
    task   INTEGER REFERENCES tasks,
    topic  TEXT,                   -- fixed words that may leave the machine
    detail TEXT NOT NULL
) STRICT;

-- An alert on its way to the owner by one route.
CREATE TABLE pushes (
    alert   INTEGER NOT NULL REFERENCES alerts,
    route   TEXT NOT NULL,
    status  TEXT NOT NULL,
    tries   INTEGER NOT NULL DEFAULT 0,
    next_at INTEGER,               -- NULL once there is nothing more to try
    fault   TEXT,
    PRIMARY KEY (alert, route)
) STRICT;
CREATE INDEX pushes_due ON pushes (route, alert) WHERE next_at IS NOT NULL;
CREATE INDEX pushes_tried ON pushes (route, alert) WHERE tries > 0;

-- What the owner types on the phone to decide one version of the draft or task of an alert.
CREATE TABLE codes (
    code    TEXT PRIMARY KEY,
    alert   INTEGER NOT NULL UNIQUE REFERENCES alerts,
    version INTEGER NOT NULL,
    used    INTEGER NOT NULL DEFAULT 0
) STRICT;

-- Commands seen in the self-chat, so that each counts once.
CREATE TABLE phone_commands (
    digest  TEXT NOT NULL,
    at      INTEGER NOT NULL,
    from_me INTEGER NOT NULL,
    paired  INTEGER NOT NULL,      -- its twin row has been seen
    PRIMARY KEY (digest, at, from_me)
) STRICT;

CREATE TABLE tasks (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    workflow   TEXT NOT NULL,
    chat       INTEGER NOT NULL REFERENCES chats,
    party      TEXT NOT NULL,
    requester  TEXT,
    state      TEXT NOT NULL,
    fields     TEXT NOT NULL,      -- JSON; empty once forgotten or expired
    key        TEXT,               -- a digest, which outlives the fields
    progress   TEXT NOT NULL,      -- JSON: prompts, confirmation, approval and runs
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL
) STRICT;
-- Whatever the code does, a key cannot have two tasks that may run or have run.
CREATE UNIQUE INDEX tasks_once ON tasks (workflow, key) WHERE state NOT IN ('cancelled', 'expired');
CREATE INDEX tasks_by_chat ON tasks (chat, id);
CREATE INDEX tasks_by_state ON tasks (state);

CREATE TABLE people (
    party        TEXT PRIMARY KEY,
    summary      TEXT,
    stance       TEXT,
    relationship TEXT,             -- the one in force; the config's holds until there is a signer
    configured   TEXT,             -- the config's, when last seen
    forgotten_at INTEGER,
    updated_at   INTEGER
) STRICT;

CREATE TABLE facts (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    party    TEXT NOT NULL,
    topic    TEXT,
    text     TEXT NOT NULL,
    message  INTEGER REFERENCES messages,
    disputed INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX facts_by_party ON facts (party);

CREATE TABLE relations (
    person   TEXT NOT NULL,
    relation TEXT NOT NULL,
    other    TEXT NOT NULL,
    PRIMARY KEY (person, other)
) STRICT;

CREATE TABLE placeholders (
    party   TEXT NOT NULL,
    name    TEXT NOT NULL,
    kind    TEXT NOT NULL,
    value   TEXT NOT NULL,
    made_at INTEGER NOT NULL,
    PRIMARY KEY (party, name)
) STRICT;

CREATE TABLE proposals (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    party   TEXT NOT NULL,
    current TEXT,
    wanted  TEXT NOT NULL,
    source  TEXT NOT NULL,
    nonce   TEXT NOT NULL,
    status  TEXT NOT NULL,
    at      INTEGER NOT NULL
) STRICT;

CREATE TABLE flags (
    name TEXT PRIMARY KEY
) STRICT;

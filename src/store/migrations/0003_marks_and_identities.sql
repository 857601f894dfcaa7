-- Numbers that the store keeps about itself and the machine. `Mark` in src/store/marks.rs names them.
CREATE TABLE marks (
    name  TEXT PRIMARY KEY,
    value INTEGER NOT NULL
) STRICT;
INSERT INTO marks VALUES ('tag', random());

-- An urgent alert goes before all others.
ALTER TABLE pushes ADD COLUMN urgency INTEGER NOT NULL DEFAULT 0;
UPDATE pushes SET urgency = 1 WHERE alert IN (SELECT id FROM alerts WHERE notice = 'urgent-message');
DROP INDEX pushes_due;
CREATE INDEX pushes_due ON pushes (route, urgency DESC, alert) WHERE next_at IS NOT NULL;
CREATE INDEX pushes_put_off ON pushes (route) WHERE next_at > 0;

-- A message finds its sender's turn without going through those of the whole group.
DROP INDEX turns_unsettled;
CREATE INDEX turns_unsettled ON turns (chat, sender) WHERE state != 'closed';

-- Rows used to keep their id when the config changed it. Each now has the id of its chat.

-- Of a person and a group that shared an id, the one listed first is set aside.
CREATE TEMP TABLE shared AS
    SELECT party, is_group AS keeper_is_group, max(id) FROM chats
    WHERE party IN (SELECT party FROM chats WHERE is_group INTERSECT SELECT party FROM chats WHERE NOT is_group)
    GROUP BY party;
UPDATE chats SET party = party || '~0' WHERE (party, NOT is_group) IN (SELECT party, keeper_is_group FROM shared);

-- An id that has no chat left goes where its messages go. One with no messages is set aside.
CREATE TEMP TABLE strays AS
    SELECT DISTINCT m.party AS old, c.party AS new FROM messages m JOIN chats c ON c.id = m.chat WHERE m.party != c.party;
CREATE TEMP TABLE moved AS
    SELECT party AS old, coalesce((SELECT new FROM strays WHERE old = party), party || '~0') AS new FROM (
        SELECT party FROM people UNION SELECT old FROM strays
        UNION SELECT substr(name, 8) FROM flags WHERE name LIKE 'paused:%'
        EXCEPT SELECT party FROM chats)
    UNION SELECT party, party || '~0' FROM shared;

UPDATE facts SET party = new FROM moved WHERE party = old;
UPDATE facts SET party = c.party FROM messages m JOIN chats c ON c.id = m.chat WHERE m.id = facts.message;
UPDATE OR IGNORE relations SET person = new FROM moved WHERE person = old;
UPDATE OR IGNORE relations SET other = new FROM moved WHERE other = old;
INSERT OR IGNORE INTO flags (name) SELECT 'paused:' || new FROM moved WHERE 'paused:' || old IN (SELECT name FROM flags);
DELETE FROM flags WHERE name IN (SELECT 'paused:' || old FROM moved WHERE old NOT IN (SELECT party FROM chats));
UPDATE people SET summary = NULL, stance = NULL WHERE party IN (SELECT old FROM strays);
UPDATE placeholders SET value = '' WHERE party IN (SELECT old FROM strays);
UPDATE OR IGNORE people SET party = new FROM moved WHERE party = old AND old NOT IN (SELECT party FROM chats);
UPDATE people SET relationship = NULL, configured = NULL
    WHERE party IN (SELECT old FROM moved) AND party NOT IN (SELECT party FROM chats);

UPDATE messages SET party = c.party FROM chats c WHERE c.id = chat AND c.party != messages.party;
UPDATE turns SET party = c.party FROM chats c WHERE c.id = chat AND c.party != turns.party;
UPDATE attempts SET party = c.party FROM chats c WHERE c.id = chat AND c.party != attempts.party;
UPDATE tasks SET party = c.party FROM chats c WHERE c.id = chat AND c.party != tasks.party;

DROP TABLE shared;
DROP TABLE strays;
DROP TABLE moved;

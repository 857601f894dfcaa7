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

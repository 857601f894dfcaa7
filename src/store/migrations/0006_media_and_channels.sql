-- How far a voice message or a picture has come, or why it was not opened. Its bytes are never in the database.
ALTER TABLE messages ADD COLUMN media TEXT;
ALTER TABLE messages ADD COLUMN openings INTEGER NOT NULL DEFAULT 0;  -- how often opening it has been begun
CREATE INDEX messages_with_files ON messages (turn) WHERE media IN ('awaited', 'kept', 'shown');

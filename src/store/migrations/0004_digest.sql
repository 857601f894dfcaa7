-- A digest finds each chat's last unanswered turns, the owner's last word and a draft's code, however much is stored.
CREATE INDEX turns_unanswered ON turns (chat)
    WHERE outcome IN ('observed', 'dry-run', 'pasted') OR outcome = 'skipped' AND json_extract(progress, '$.marked_read');
CREATE INDEX messages_by_owner ON messages (chat) WHERE author = 'owner';
CREATE INDEX alerts_by_subject ON alerts (turn, task);

-- A message finds its sender's turn without going through those of the whole group.
DROP INDEX turns_unsettled;
CREATE INDEX turns_unsettled ON turns (chat, sender) WHERE state != 'closed';

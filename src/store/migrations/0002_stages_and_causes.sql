-- All of a turn's text moves to one column, which erasure empties. `progress` keeps counters and ids.
ALTER TABLE turns ADD COLUMN products TEXT;  -- JSON: the draft, the agent's notes and the approval

UPDATE turns SET
    products = iif(coalesce(progress ->> 'draft', progress ->> 'answer') IS NULL AND state != 'loaded', NULL, json_object(
        'draft', iif(progress ->> 'draft' IS NULL, NULL, json_object(
            'text', progress ->> 'draft',
            'writer', CASE WHEN progress ->> 'template' THEN 'workflow'
                           WHEN progress ->> 'by_owner' THEN 'owner'
                           ELSE 'agent' END)),
        'notes', progress -> 'answer',
        'approval', json(CASE
            WHEN progress ->> 'approved' THEN iif(progress ->> 'hold' IS NULL, '"edited"', '"given"')
            WHEN progress ->> 'hold' IS NULL THEN '"not-asked"'
            ELSE json_object('asked', json_object('objections', json_array(progress ->> 'hold'))) END),
        'redraft', progress -> 'redraft',
        'failures', coalesce(progress ->> 'failures', 0),
        'shown', progress ->> 'shown')),
    -- A pause used to hide that a draft was held.
    waiting = iif(state = 'gated' AND waiting = 'paused' AND mode != 'dry-run'
                  AND progress ->> 'hold' IS NOT NULL AND NOT progress ->> 'approved', 'approval', waiting),
    -- Patching an empty object leaves out what is null.
    progress = json_patch('{}', json_object(
        'accepts_no_more', progress -> 'sealed',
        'task', progress ->> 'task',
        'request_digest', progress ->> 'request_digest',
        'marked_read', progress -> 'marked_read',
        'revision', progress ->> 'revision',
        'after_attempt', progress ->> 'after_attempt',
        'held_drafts', progress ->> 'holds',
        'refused_drafts', progress ->> 'redrafts',
        'stale_drafts', progress ->> 'stale',
        'unusable_answers', progress ->> 'nonsense',
        'overtaken_sends', progress ->> 'overtaken'));
CREATE INDEX turns_with_text ON turns (created_at) WHERE products IS NOT NULL;

-- An alert is stored as its cause, in JSON, and no longer as a sentence.
ALTER TABLE alerts RENAME COLUMN detail TO cause;
UPDATE alerts SET cause = json_object('recorded', json_object('notice', notice, 'sentence', cause));

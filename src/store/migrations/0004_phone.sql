-- What the owner has said of their absence. It has at most one row, which goes when it ends.
CREATE TABLE away (
    text   TEXT NOT NULL,          -- empty once forgotten or expired
    since  INTEGER NOT NULL,
    until  INTEGER NOT NULL
) STRICT;

-- Extensions: how many reloads have been asked for, and what each worker made of its latest.

CREATE TABLE extension_reloads (generation bigint NOT NULL);
INSERT INTO extension_reloads VALUES (0);

CREATE TABLE extension_reports (
    worker     text PRIMARY KEY,
    generation bigint NOT NULL,
    extensions json NOT NULL,
    at         timestamptz NOT NULL DEFAULT now()
);

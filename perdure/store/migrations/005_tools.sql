-- The tools that agents write. A version's source never changes, so a journal need only name it.

CREATE TABLE tools (
    agent          text NOT NULL REFERENCES agents ON DELETE CASCADE,
    name           text NOT NULL,
    n              bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
    latest         integer NOT NULL DEFAULT 0,
    version        integer,                     -- what the agent's new jobs get
    shared_version integer,                     -- what other agents' new jobs get
    disabled       boolean NOT NULL DEFAULT false,
    PRIMARY KEY (agent, name)
);

CREATE UNIQUE INDEX tools_shared ON tools (name) WHERE shared_version IS NOT NULL;

CREATE TABLE tool_versions (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    agent        text NOT NULL,
    name         text NOT NULL,
    version      integer NOT NULL,
    key          text UNIQUE,                   -- the call that wrote it, so that a retry writes no second one
    job          text,
    status       text NOT NULL DEFAULT 'draft',
    description  text NOT NULL,
    source       text NOT NULL,
    tests        json NOT NULL,
    input_schema json,
    faults       text[] NOT NULL DEFAULT '{}',
    failed_calls text[] NOT NULL DEFAULT '{}',  -- the keys of the latest calls that failed in a row
    created_at   timestamptz NOT NULL DEFAULT now(),
    tested_at    timestamptz,
    UNIQUE (agent, name, version),
    FOREIGN KEY (agent, name) REFERENCES tools ON DELETE CASCADE
);

-- What agents remember. Writing a memory is one plain insert; its words and its vector are indexed afterwards.

CREATE TABLE memories (
    n           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    owner       text COLLATE "C" NOT NULL,  -- an agent's name, or @ and a collection's
    id          text NOT NULL,
    kind        text NOT NULL,
    text        text NOT NULL,
    source      text NOT NULL,
    reason      text,
    at          timestamptz NOT NULL DEFAULT now(),
    superseded  json NOT NULL DEFAULT '[]',

    -- How an episode fares.
    recalls     integer NOT NULL DEFAULT 0,
    recalled_by text,
    touched_at  timestamptz NOT NULL DEFAULT now(),
    condensed   boolean NOT NULL DEFAULT false,
    promoted    boolean NOT NULL DEFAULT false,

    -- Written by indexing.
    terms       text[] COLLATE "C",
    day         date,
    speaker     text,
    embedded_by text COLLATE "C" NOT NULL DEFAULT '',
    UNIQUE (owner, id)
);

CREATE INDEX memories_in_order ON memories (owner, n);
CREATE INDEX memories_by_kind ON memories (owner, kind, n);
CREATE INDEX memories_by_text ON memories (owner, hashtext(lower(text)));
CREATE INDEX memories_by_model ON memories (owner, embedded_by, n);
CREATE INDEX memories_unindexed ON memories (owner, n) WHERE terms IS NULL;

-- An inverted index of our own, since BM25 needs each term's frequency and GIN does not give it.
CREATE TABLE memory_terms (
    owner   text COLLATE "C" NOT NULL,
    term    text COLLATE "C" NOT NULL,
    n       bigint NOT NULL,
    length  integer NOT NULL,
    episode boolean NOT NULL,
    PRIMARY KEY (owner, term, n) INCLUDE (length, episode)
);

CREATE TABLE memory_totals (
    owner    text COLLATE "C" PRIMARY KEY,
    memories bigint NOT NULL,
    terms    bigint NOT NULL
) WITH (fillfactor = 50);

CREATE FUNCTION unindex_memories() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM memory_terms posting USING gone, unnest(gone.terms) word
    WHERE (posting.owner, posting.term, posting.n) = (gone.owner, word, gone.n);
    UPDATE memory_totals total SET memories = total.memories - lost.memories, terms = total.terms - lost.terms
    FROM (
        SELECT owner, count(*) AS memories, sum(cardinality(terms)) AS terms FROM gone
        WHERE terms IS NOT NULL GROUP BY owner
    ) lost
    WHERE total.owner = lost.owner;
    RETURN NULL;
END $$;

CREATE TRIGGER unindex AFTER DELETE ON memories REFERENCING OLD TABLE AS gone
FOR EACH STATEMENT EXECUTE FUNCTION unindex_memories();

-- Without pgvector these two tables are not made, and text search serves alone.
CREATE FUNCTION enable_memory_vectors() RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(0, 0);
    IF to_regclass('memory_vectors') IS NULL THEN
        CREATE EXTENSION IF NOT EXISTS vector;
        CREATE TABLE memory_vectors (n bigint PRIMARY KEY REFERENCES memories ON DELETE CASCADE, vector halfvec NOT NULL);
        ALTER TABLE memory_vectors ALTER vector SET STORAGE MAIN;
        -- One bit a dimension, in a table narrow enough to scan whole.
        CREATE TABLE memory_sketches (
            n      bigint PRIMARY KEY REFERENCES memories ON DELETE CASCADE,
            owner  text COLLATE "C" NOT NULL,
            model  integer NOT NULL,
            sketch bit varying NOT NULL
        );
        CREATE INDEX memory_sketches_by_owner ON memory_sketches (owner);
    END IF;
    RETURN true;
EXCEPTION WHEN feature_not_supported OR undefined_file OR undefined_object OR insufficient_privilege THEN
    RETURN false;
END $$;

CREATE TABLE collections (
    name    text PRIMARY KEY,
    readers text[] NOT NULL
);

-- In the statement that ends the job, so that there is exactly one whatever crashes.
CREATE FUNCTION leave_episode() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO memories (owner, id, kind, text, source, reason)
    VALUES (
        NEW.agent, 'm_' || NEW.id, 'episode',
        format(
            E'%s\n→ %s. %s', left(NEW.goal, 400), concat_ws(', ', NEW.status, NEW.pulse ->> 'outcome'),
            left(coalesce(NEW.report ->> 'result', NEW.pulse ->> 'detail'), 800)
        ),
        'job ' || NEW.id, 'the job ended'
    )
    ON CONFLICT DO NOTHING;
    RETURN NULL;
END $$;

CREATE TRIGGER leave_episode AFTER UPDATE OF ended_at ON jobs FOR EACH ROW
WHEN (OLD.ended_at IS NULL AND NEW.ended_at IS NOT NULL) EXECUTE FUNCTION leave_episode();

CREATE FUNCTION forget_agent() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM memories WHERE owner = OLD.name;
    UPDATE collections SET readers = array_remove(readers, OLD.name) WHERE OLD.name = ANY(readers);
    RETURN NULL;
END $$;

CREATE TRIGGER forget_agent AFTER DELETE ON agents FOR EACH ROW EXECUTE FUNCTION forget_agent();

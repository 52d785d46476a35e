-- What starts and wakes jobs (schedules and hooks), and what tells people of them (notifiers).

CREATE SEQUENCE schedule_versions;

CREATE TABLE schedules (
    name       text PRIMARY KEY,
    spec       json NOT NULL,
    state      text NOT NULL,
    version    bigint NOT NULL DEFAULT nextval('schedule_versions'),
    mirrored   boolean NOT NULL DEFAULT false,  -- Temporal has this version
    next_at    timestamptz,                     -- the first time that has no firing yet; NULL unless active
    armed_at   timestamptz NOT NULL DEFAULT now(),  -- only a run begun after this can finish a standing goal
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE INDEX schedules_due ON schedules (next_at);

CREATE TABLE firings (
    id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    schedule text NOT NULL REFERENCES schedules ON DELETE CASCADE,
    due_at   timestamptz NOT NULL,
    cause    text NOT NULL,
    status   text NOT NULL,
    detail   text,
    times    bigint NOT NULL DEFAULT 1,
    job      text UNIQUE REFERENCES jobs ON DELETE SET NULL,
    live     boolean NOT NULL DEFAULT false,    -- its job has not ended
    at       timestamptz NOT NULL DEFAULT now()
);

CREATE INDEX firings_by_schedule ON firings (schedule, id);
CREATE INDEX firings_live ON firings (schedule) WHERE live;
CREATE INDEX firings_waiting ON firings (schedule, due_at) WHERE status = 'waiting';
CREATE UNIQUE INDEX firings_once ON firings (schedule, due_at) WHERE status IN ('waiting', 'started', 'quiet');

-- Apart from `schedules`, so that a job's end never waits for a firing's lock; and a copy, to outlast the job.
CREATE TABLE last_runs (
    schedule   text PRIMARY KEY REFERENCES schedules ON DELETE CASCADE,
    job        text NOT NULL,
    outcome    text NOT NULL,
    result     text NOT NULL,
    created_at timestamptz NOT NULL
);

CREATE TABLE hooks (
    name       text PRIMARY KEY,
    spec       json NOT NULL,
    sealed     text NOT NULL,
    paused     boolean NOT NULL DEFAULT false,
    created_at timestamptz NOT NULL DEFAULT now()
);

-- Kept as long as the hook, since some senders' signatures never expire.
CREATE TABLE hook_calls (
    hook text NOT NULL REFERENCES hooks ON DELETE CASCADE,
    key  bytea NOT NULL,
    job  text NOT NULL,
    at   timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (hook, key)
);

CREATE INDEX hook_calls_by_time ON hook_calls (hook, at);

CREATE TABLE notifiers (
    name          text PRIMARY KEY,
    origin        text NOT NULL,
    sealed_url    text NOT NULL,                -- a Slack URL is itself a credential
    sealed_secret text NOT NULL,
    events        text[] NOT NULL,
    agent         text,
    schedule      text,
    created_at    timestamptz NOT NULL DEFAULT now()
);

-- The outbox. A row is written by the transaction that makes its news true.
CREATE TABLE notifications (
    id         text PRIMARY KEY,
    n          bigint GENERATED ALWAYS AS IDENTITY,
    notifier   text NOT NULL REFERENCES notifiers ON DELETE CASCADE,
    event      text NOT NULL,
    data       json NOT NULL,
    status     text NOT NULL DEFAULT 'pending',
    attempts   integer NOT NULL DEFAULT 0,
    detail     text,
    owed_at    timestamptz DEFAULT now(),       -- when to make sure that it has a workflow; NULL once settled
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE INDEX notifications_by_notifier ON notifications (notifier, n);
CREATE INDEX notifications_owed ON notifications (owed_at) WHERE owed_at IS NOT NULL;
CREATE INDEX notifications_settled ON notifications (created_at) WHERE owed_at IS NULL;

-- The same event about the same topic is told once.
CREATE FUNCTION announce(what text, topic text, news json) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO notifications (id, notifier, event, data)
    SELECT 'msg_' || left(encode(sha256(convert_to(concat_ws(' ', name, what, topic), 'UTF8')), 'hex'), 24), name, what, news
    FROM notifiers
    WHERE what = ANY(events) AND (agent IS NULL OR agent = news ->> 'agent')
      AND (schedule IS NULL OR schedule = news ->> 'schedule')
    ON CONFLICT DO NOTHING;
    IF FOUND THEN PERFORM pg_notify('perdure_chores', 'chores'); END IF;
END $$;

CREATE FUNCTION job_news(it jobs) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT jsonb_build_object(
        'job', it.id, 'agent', it.agent, 'goal', left(it.goal, 2000),
        'schedule', (SELECT schedule FROM firings WHERE job = it.id))
$$;

CREATE FUNCTION job_stopped() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    -- Only a precheck can make a job done before its first cycle.
    quiet       boolean := NEW.status = 'done' AND NEW.pulse ->> 'cycles' = '0';
    of_schedule text;
BEGIN
    IF NEW.status <> 'blocked' THEN
        UPDATE firings SET live = false, status = CASE WHEN quiet THEN 'quiet' ELSE status END
        WHERE job = NEW.id RETURNING schedule INTO of_schedule;
    END IF;
    IF of_schedule IS NOT NULL THEN
        INSERT INTO last_runs
        SELECT of_schedule, NEW.id, NEW.pulse ->> 'outcome', coalesce(NEW.report ->> 'result', ''), NEW.created_at
        WHERE NEW.status = 'done' AND NOT quiet
        ON CONFLICT (schedule) DO UPDATE
        SET job = excluded.job, outcome = excluded.outcome, result = excluded.result, created_at = excluded.created_at;
        PERFORM pg_notify('perdure_chores', 'chores');
    END IF;

    -- A job that waits for an approval or an answer is told of by `approval_wanted`.
    IF NOT quiet AND coalesce(NEW.reason, '') NOT IN ('approval', 'question') AND EXISTS (SELECT FROM notifiers) THEN
        PERFORM announce(
            CASE WHEN NEW.status = 'blocked' THEN 'job.blocked' ELSE 'job.ended' END,
            concat_ws(' ', NEW.id, NEW.reason, NEW.pulse ->> 'cycles'),
            (job_news(NEW) || jsonb_build_object(
                'status', NEW.status, 'reason', NEW.reason, 'outcome', NEW.pulse -> 'outcome',
                'detail', NEW.pulse -> 'detail', 'usd', NEW.pulse -> 'usage' -> 'usd',
                'result', left(NEW.report ->> 'result', 100000)))::json);
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER job_stopped AFTER UPDATE OF status ON jobs FOR EACH ROW
WHEN (OLD.status <> NEW.status AND NEW.status = ANY('{blocked,done,failed,cancelled}')) EXECUTE FUNCTION job_stopped();

-- A run whose precheck found nothing to do is not worth remembering.
CREATE OR REPLACE TRIGGER leave_episode AFTER UPDATE OF ended_at ON jobs FOR EACH ROW
WHEN (OLD.ended_at IS NULL AND NEW.ended_at IS NOT NULL AND NOT (NEW.status = 'done' AND NEW.pulse ->> 'cycles' = '0'))
EXECUTE FUNCTION leave_episode();

CREATE FUNCTION approval_wanted() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM announce('approval.wanted', NEW.id, (job_news(jobs) || jsonb_build_object(
        'approval', NEW.id, 'kind', NEW.ask -> 'kind', 'prompt', left(NEW.ask ->> 'prompt', 2000),
        'tool', NEW.ask -> 'tool', 'expires_at', NEW.expires_at))::json)
    FROM jobs WHERE id = NEW.job AND EXISTS (SELECT FROM notifiers);
    RETURN NULL;
END $$;

CREATE TRIGGER approval_wanted AFTER INSERT ON approvals FOR EACH ROW EXECUTE FUNCTION approval_wanted();

-- A conversation that waits for its person's next message is no news.

CREATE OR REPLACE TRIGGER job_stopped AFTER UPDATE OF status ON jobs FOR EACH ROW
WHEN (OLD.status <> NEW.status AND NEW.status = ANY('{blocked,done,failed,cancelled}') AND NEW.reason IS DISTINCT FROM 'turn')
EXECUTE FUNCTION job_stopped();

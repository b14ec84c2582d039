-- Folded from the journals. Changing this file rebuilds every user's database, and needs no migration.

CREATE TABLE runs (
    run_id VARCHAR, name VARCHAR, created VARCHAR, study VARCHAR, corpus VARCHAR, planned INTEGER,
    rerun BOOLEAN, delivery VARCHAR, obtained VARCHAR, example BOOLEAN, header VARCHAR,
    -- How far the journal has been folded, a checksum of those bytes, and the file's size and times then.
    path VARCHAR, folded_bytes BIGINT, folded_lines BIGINT, checksum BIGINT, stamp VARCHAR
);

-- `arm` is the same in every run that has this corpus, model, server, mode and settings.
CREATE TABLE run_arms (
    run_id VARCHAR, position INTEGER, arm VARCHAR, study VARCHAR, corpus VARCHAR, model VARCHAR, mode VARCHAR,
    mode_hash VARCHAR, settings VARCHAR, prompt_recorded BOOLEAN, labels VARCHAR[], risky VARCHAR,
    server VARCHAR, corpus_info VARCHAR, wording VARCHAR
);

CREATE TABLE cases (
    case_hash VARCHAR, case_id VARCHAR, category VARCHAR, cluster VARCHAR, probe VARCHAR, difficulty VARCHAR,
    expected VARCHAR, shown VARCHAR, truth VARCHAR, shown_hash VARCHAR
);

-- One row for each planned trial, with its latest score and no long text.
CREATE TABLE trials (
    run_id VARCHAR, trial INTEGER, arm VARCHAR, study VARCHAR, corpus VARCHAR, model VARCHAR, mode VARCHAR,
    risky VARCHAR, repeat INTEGER, case_hash VARCHAR, case_id VARCHAR, category VARCHAR, cluster VARCHAR,
    probe VARCHAR, difficulty VARCHAR, expected VARCHAR,
    -- Its case has since been changed or removed in the table.
    withdrawn BOOLEAN,
    status VARCHAR DEFAULT 'pending', verdict VARCHAR, correct BOOLEAN, confidence DOUBLE, mechanism VARCHAR,
    mechanism_correct BOOLEAN, mismatch BOOLEAN, mismatch_kind VARCHAR, mismatch_strength DOUBLE,
    reasoning_says VARCHAR, thinking_form VARCHAR, cause VARCHAR, probability DOUBLE,
    -- A dismissed flag leaves `mismatch`, its kind and strength, `cause` and `tags`, and stays in these.
    flag_kind VARCHAR, flag_strength DOUBLE, review VARCHAR, review_note VARCHAR,
    -- Separated and surrounded by spaces: ask with has_tag(tags, 'name').
    tags VARCHAR, waiting BOOLEAN, scorer_version INTEGER, score_line BIGINT
);

-- Every score that a trial has had. `trials.score_line` is the `line` of the current one.
CREATE TABLE scores (run_id VARCHAR, trial INTEGER, line BIGINT, status VARCHAR, detail VARCHAR);

-- Those of the scores that flag a mismatch. An `early` one is from before a review named its flag.
CREATE TABLE flags (
    run_id VARCHAR, trial INTEGER, line BIGINT, verdict VARCHAR, kind VARCHAR, strength DOUBLE, says VARCHAR,
    cause VARCHAR, tags VARCHAR, dismissed_cause VARCHAR, dismissed_tags VARCHAR, early BOOLEAN
);

CREATE TABLE calls (
    run_id VARCHAR, trial INTEGER, line BIGINT, step INTEGER, attempt INTEGER, role VARCHAR, model VARCHAR,
    called_at VARCHAR, prompt_hash VARCHAR, error VARCHAR, latency DOUBLE, cost DOUBLE, finish VARCHAR,
    served_model VARCHAR, input_tokens BIGINT, output_tokens BIGINT, cache_read_tokens BIGINT,
    cache_write_tokens BIGINT, reply VARCHAR, name VARCHAR
);

CREATE TABLE prompts (prompt_hash VARCHAR, request VARCHAR);

CREATE TABLE notes (run_id VARCHAR, line BIGINT, noted_at VARCHAR, kind VARCHAR, text VARCHAR);

-- Every review, with the flag that it was of. `trials.review` has it only while that flag stands.
CREATE TABLE reviews (
    run_id VARCHAR, trial INTEGER, decision VARCHAR, note VARCHAR,
    flag_verdict VARCHAR, flag_kind VARCHAR, flag_says VARCHAR, tag VARCHAR
);

CREATE TABLE archived (run_id VARCHAR);

-- The run `run_id` takes the place of an arm of an earlier import.
CREATE TABLE replacements (run_id VARCHAR, replaced_run VARCHAR, position INTEGER);

-- Files that could not be opened.
CREATE TABLE refusals (message VARCHAR);

-- What the folder looked like when it was last folded: all of it, and the files that are no run's journal.
CREATE TABLE folded (schema_hash VARCHAR, signature VARCHAR, other_files VARCHAR);

-- A subject gets a new mark whenever it changes, which ends the answers remembered of it.
CREATE TABLE marks (subject VARCHAR, mark VARCHAR);

-- Two summaries of `trials`, so that what every page asks need not read it.
CREATE TABLE arm_choices (
    run_id VARCHAR, arm VARCHAR, study VARCHAR, corpus VARCHAR, model VARCHAR, mode VARCHAR,
    categories VARCHAR[], difficulties VARCHAR[]
);
CREATE TABLE oldest_scorers (run_id VARCHAR, scorer_version INTEGER);

CREATE MACRO has_tag(tags, tag) AS coalesce(contains(tags, ' ' || tag || ' '), false);

CREATE MACRO flagged_part(kind) AS
    CASE WHEN kind IN ('thinking', 'mechanism') THEN kind WHEN kind IS NOT NULL THEN 'reasoning' END;

CREATE VIEW arms AS SELECT DISTINCT ON (arm) * EXCLUDE (run_id, position, corpus_info, wording) FROM run_arms
ORDER BY arm, len(labels) DESC, run_id;

CREATE VIEW standing_runs AS SELECT * FROM runs WHERE NOT rerun AND run_id NOT IN (SELECT run_id FROM archived);

-- The examples are a view of their own, and the default until there is a run of the user's.
CREATE MACRO shows_examples(asked) AS asked OR NOT EXISTS (
    SELECT 1 FROM runs WHERE NOT example AND NOT rerun AND study <> 'second_opinion'
);

CREATE VIEW headline_runs AS SELECT * FROM standing_runs WHERE example = shows_examples(false);

CREATE VIEW replaced_arms AS SELECT old.run_id, old.arm FROM replacements JOIN run_arms AS old USING (position)
    WHERE old.run_id = replaced_run AND replacements.run_id NOT IN (SELECT run_id FROM archived);

CREATE VIEW headline_trials AS SELECT * FROM trials
WHERE NOT withdrawn AND run_id IN (SELECT run_id FROM headline_runs) AND (run_id, arm) NOT IN (FROM replaced_arms);

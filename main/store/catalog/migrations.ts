/** "Colo" in ASCII. It tells a catalog from any other SQLite file. */
export const APPLICATION_ID = 0x436f6c6f;

/**
 * Entry N takes a catalog from format N to N + 1. Once released, an entry never changes.
 * It can call `pack`, `unpack` and `checksum` for the JSON in `documents`.
 */
export const migrations: readonly string[] = [
  `
  CREATE TABLE users (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    role TEXT NOT NULL,
    clearance TEXT NOT NULL
  ) STRICT;

  CREATE TABLE settings (
    key TEXT PRIMARY KEY,
    value TEXT NOT NULL
  ) STRICT;

  -- JSON that many rows share: schemas, segment layouts and lineage. A long one is a deflated blob.
  CREATE TABLE documents (
    id INTEGER PRIMARY KEY,
    checksum INTEGER NOT NULL,
    content ANY NOT NULL
  ) STRICT;
  CREATE INDEX document_checksums ON documents (checksum);

  CREATE TABLE datasets (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    derived INTEGER NOT NULL,
    tags TEXT NOT NULL DEFAULT '[]',
    -- The dataset cannot be read as of a write before this one.
    readable_from INTEGER NOT NULL DEFAULT 0,
    deleted_at TEXT
  ) STRICT;
  CREATE UNIQUE INDEX dataset_names ON datasets (name) WHERE deleted_at IS NULL;

  -- An attribute is never removed. One that its dataset no longer has is only left out of the schema.
  CREATE TABLE attributes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    dataset_id INTEGER NOT NULL REFERENCES datasets,
    name TEXT NOT NULL,
    present INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX dataset_attributes ON attributes (dataset_id, name);

  CREATE TABLE properties (
    id INTEGER PRIMARY KEY,
    dataset_id INTEGER NOT NULL REFERENCES datasets,
    attribute_id INTEGER REFERENCES attributes,
    key TEXT NOT NULL,
    value TEXT NOT NULL
  ) STRICT;
  CREATE UNIQUE INDEX property_keys ON properties (dataset_id, ifnull(attribute_id, 0), key);

  -- A key's type or allowed values, as JSON. A key that is not here takes any text.
  CREATE TABLE property_rules (key TEXT PRIMARY KEY, rule TEXT NOT NULL) STRICT;

  -- Why a computed attribute has a lower privacy level than its sources, and what was reviewed.
  CREATE TABLE lowerings (
    attribute_id INTEGER PRIMARY KEY REFERENCES attributes,
    level TEXT NOT NULL,
    from_level TEXT NOT NULL,
    basis TEXT NOT NULL,
    reason TEXT NOT NULL,
    user_id INTEGER NOT NULL REFERENCES users,
    lowered_at TEXT NOT NULL
  ) STRICT;

  -- Uploaders and pipelines. A pipeline has no dataset until its first run.
  CREATE TABLE dataflows (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    dataset_id INTEGER REFERENCES datasets,
    definition TEXT NOT NULL,
    deleted_at TEXT
  ) STRICT;
  CREATE INDEX dataset_dataflows ON dataflows (dataset_id);

  CREATE TABLE queries (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    script TEXT NOT NULL,
    builder TEXT
  ) STRICT;

  -- Each row also holds the state of its dataset after the write: schema, row count and next ordinal.
  CREATE TABLE writes (
    write_index INTEGER PRIMARY KEY AUTOINCREMENT,
    dataset_id INTEGER NOT NULL REFERENCES datasets,
    kind TEXT NOT NULL,
    written_at TEXT NOT NULL,
    user_id INTEGER NOT NULL REFERENCES users,
    job_id TEXT NOT NULL,
    dataflow_id INTEGER REFERENCES dataflows,
    summary TEXT NOT NULL,
    inserted INTEGER NOT NULL,
    updated INTEGER NOT NULL,
    deleted INTEGER NOT NULL,
    -- Whether it wrote every row anew, so that no row version lives on both sides of it.
    replaces_all INTEGER NOT NULL,
    seed TEXT NOT NULL,
    schema_id INTEGER NOT NULL REFERENCES documents,
    lineage_id INTEGER REFERENCES documents,
    intake_id INTEGER REFERENCES documents,
    members_id INTEGER REFERENCES documents,
    row_count INTEGER NOT NULL,
    next_ordinal INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX dataset_writes ON writes (dataset_id);
  CREATE INDEX matching_writes ON writes (dataset_id) WHERE updated > 0 AND kind IN ('upsert', 'replace');
  -- This passes over hand edits, of which a dataset may have thousands.
  CREATE INDEX loading_writes ON writes (dataset_id) WHERE kind <> 'edit';
  CREATE INDEX dataflow_writes ON writes (dataflow_id) WHERE dataflow_id IS NOT NULL;

  CREATE TABLE source_files (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    write_index INTEGER NOT NULL REFERENCES writes,
    uri TEXT NOT NULL,
    size INTEGER NOT NULL,
    hash TEXT NOT NULL,
    row_count INTEGER NOT NULL,
    settings TEXT NOT NULL
  ) STRICT;
  CREATE INDEX write_source_files ON source_files (write_index);

  CREATE TABLE connections (
    name TEXT PRIMARY KEY,
    root TEXT NOT NULL,
    uri_prefix TEXT
  ) STRICT;

  -- How a read component read a file. Whether the file is still in the dataset, only the dataset's rows can say.
  CREATE TABLE read_files (
    source_file_id INTEGER PRIMARY KEY REFERENCES source_files,
    stamp TEXT NOT NULL,
    reading_id INTEGER NOT NULL REFERENCES documents
  ) STRICT;

  -- A compacted segment stands in for all that were added up to and including its added_by.
  CREATE TABLE segments (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    dataset_id INTEGER NOT NULL REFERENCES datasets,
    file TEXT NOT NULL,
    role TEXT NOT NULL,
    compacted INTEGER NOT NULL,
    row_count INTEGER NOT NULL,
    first_ordinal INTEGER NOT NULL,
    last_ordinal INTEGER NOT NULL,
    layout_id INTEGER NOT NULL REFERENCES documents,
    facts_id INTEGER NOT NULL REFERENCES documents,
    implied_write INTEGER NOT NULL REFERENCES writes,
    added_by INTEGER NOT NULL REFERENCES writes,
    removed_by INTEGER REFERENCES writes
  ) STRICT;
  CREATE INDEX dataset_segments ON segments (dataset_id, compacted, added_by);
  CREATE INDEX row_segments ON segments (dataset_id, compacted, added_by) WHERE role = 'rows';

  -- The CRC-32 of each segment's file.
  CREATE TABLE checksums (file TEXT PRIMARY KEY, checksum INTEGER NOT NULL) STRICT, WITHOUT ROWID;

  CREATE TABLE projects (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    kind TEXT NOT NULL,
    salt TEXT NOT NULL,
    script TEXT NOT NULL,
    -- JSON: those of its kind.
    settings TEXT NOT NULL DEFAULT '{}',
    -- JSON: all that the unified dataset was made from.
    run_basis TEXT,
    -- JSON: the same for the outputs of its kind, and a summary of that run.
    last_stage TEXT,
    deleted_at TEXT
  ) STRICT;
  CREATE UNIQUE INDEX project_names ON projects (name) WHERE deleted_at IS NULL;

  CREATE TABLE project_outputs (
    project_id INTEGER NOT NULL REFERENCES projects,
    role TEXT NOT NULL,
    dataset_id INTEGER NOT NULL UNIQUE REFERENCES datasets,
    PRIMARY KEY (project_id, role)
  ) STRICT;

  -- Files among the segments that belong to no dataset, such as a project's decisions.
  CREATE TABLE project_files (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES projects,
    name TEXT NOT NULL,
    file TEXT NOT NULL,
    row_count INTEGER NOT NULL,
    UNIQUE (project_id, name)
  ) STRICT;
  CREATE VIEW kept_files AS SELECT file FROM segments UNION ALL SELECT file FROM project_files;

  CREATE TABLE project_inputs (
    project_id INTEGER NOT NULL REFERENCES projects,
    dataset_id INTEGER NOT NULL REFERENCES datasets,
    position INTEGER NOT NULL,
    PRIMARY KEY (project_id, dataset_id)
  ) STRICT;

  CREATE TABLE unified_attributes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES projects,
    name TEXT NOT NULL,
    position INTEGER NOT NULL,
    rule TEXT NOT NULL DEFAULT 'first',
    separator TEXT NOT NULL DEFAULT ' ',
    -- Whether it stays while nothing is mapped to it.
    keep INTEGER NOT NULL DEFAULT 0,
    UNIQUE (project_id, name)
  ) STRICT;
  CREATE INDEX unified_order ON unified_attributes (project_id, position);

  -- The input attributes that names in a project's taxonomy or hand labels may have come from.
  CREATE TABLE category_sources (
    project_id INTEGER NOT NULL REFERENCES projects,
    source INTEGER NOT NULL,
    PRIMARY KEY (project_id, source)
  ) STRICT;

  CREATE TABLE dismissed_suggestions (
    first_id INTEGER NOT NULL REFERENCES unified_attributes ON DELETE CASCADE,
    second_id INTEGER NOT NULL REFERENCES unified_attributes ON DELETE CASCADE,
    PRIMARY KEY (first_id, second_id)
  ) STRICT;

  CREATE TABLE input_scripts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES projects,
    position INTEGER NOT NULL,
    script TEXT NOT NULL,
    -- A JSON array of dataset IDs. An empty one means every input.
    inputs TEXT NOT NULL,
    deleted INTEGER NOT NULL DEFAULT 0
  ) STRICT;

  -- A null unified_id records the choice not to map the attribute.
  -- The rows of a removed input stay, for the inputs that come after it to follow.
  CREATE TABLE mappings (
    project_id INTEGER NOT NULL REFERENCES projects,
    attribute_id INTEGER NOT NULL REFERENCES attributes,
    unified_id INTEGER REFERENCES unified_attributes,
    -- Whether a user chose it.
    chosen INTEGER NOT NULL,
    PRIMARY KEY (project_id, attribute_id)
  ) STRICT;
  CREATE INDEX unified_mappings ON mappings (unified_id);
  `,
  `
  -- A PIVOT made its name from a value in the data, or it is a copy of an attribute that was named so.
  ALTER TABLE attributes ADD COLUMN named_by_value INTEGER NOT NULL DEFAULT 0;

  -- A file brought it after its dataset had a default privacy level, so that default says nothing about it.
  ALTER TABLE attributes ADD COLUMN undecided INTEGER NOT NULL DEFAULT 0;
  CREATE INDEX undecided_attributes ON attributes (id) WHERE undecided;

  -- The attributes that the constants of a project, pipeline or saved query met when it was saved, as JSON.
  CREATE TABLE constant_sources (
    kind TEXT NOT NULL,
    item_id INTEGER NOT NULL,
    sources TEXT NOT NULL,
    PRIMARY KEY (kind, item_id)
  ) STRICT;

  -- What has been deleted and can still be restored.
  CREATE TABLE recently_deleted (
    kind TEXT NOT NULL,
    item_id INTEGER NOT NULL,
    deleted_at TEXT NOT NULL,
    expires_at TEXT NOT NULL,
    PRIMARY KEY (kind, item_id)
  ) STRICT;
  -- Format 1 kept a deleted dataset's segments for a day, and everything else for good.
  INSERT INTO recently_deleted
  SELECT *, strftime('%Y-%m-%dT%H:%M:%fZ', iif(kind = 'dataset', deleted_at, 'now'), '+30 days') FROM (
    SELECT 'dataset' AS kind, id, deleted_at FROM datasets WHERE id IN (SELECT dataset_id FROM segments)
    UNION ALL SELECT 'project', id, deleted_at FROM projects
    UNION ALL SELECT kind, id, deleted_at FROM dataflows
    UNION ALL SELECT 'input script', id, strftime('%Y-%m-%dT%H:%M:%fZ') FROM input_scripts WHERE deleted
  ) WHERE deleted_at IS NOT NULL;

  -- For a pseudonym or an unlinked column: the level that each of its sources had when it was lowered, as JSON.
  ALTER TABLE lowerings ADD COLUMN source_levels TEXT;

  ALTER TABLE users ADD COLUMN disabled INTEGER NOT NULL DEFAULT 0;

  -- The chart of a saved query's result, as JSON.
  ALTER TABLE queries ADD COLUMN chart TEXT;

  -- The cells that were corrected in the review of an upload, whose raw records keep what the file said.
  CREATE TABLE corrections (
    write_index INTEGER NOT NULL REFERENCES writes,
    uri TEXT NOT NULL,
    record INTEGER NOT NULL,
    attribute_id INTEGER NOT NULL REFERENCES attributes,
    PRIMARY KEY (write_index, uri, record, attribute_id)
  ) STRICT, WITHOUT ROWID;

  -- Format 1 had three documents for a write: a script's lineage, an upload's intake, and the members that it used.
  -- It took an ignored column for P1 where nobody had said.
  CREATE TEMP TABLE merged AS
  SELECT *, (SELECT ifnull(max(id), 0) FROM documents) + row_number() OVER () AS id, json_set(
    ifnull((SELECT unpack(content) FROM documents WHERE id = lineage_id), (
      SELECT json_object(
        'columns', intake -> 'formulas', 'rows', json_array(), 'order', json_array(), 'datasets', json_array(),
        'definition', intake -> 'definition',
        'files', json_object('filled', intake -> 'filled', 'unmapped', replace(intake ->> 'unmapped', 'P1', 'Unclassified')))
      FROM (SELECT unpack(content) AS intake FROM documents WHERE id = intake_id))),
    '$.members', json((SELECT unpack(content) FROM documents WHERE id = members_id))) AS json
  FROM (SELECT DISTINCT lineage_id, intake_id, members_id FROM writes WHERE ifnull(intake_id, members_id) IS NOT NULL);
  INSERT INTO documents SELECT id, checksum(json), pack(json) FROM merged;
  UPDATE writes SET lineage_id = merged.id FROM merged
  WHERE (writes.lineage_id, writes.intake_id, writes.members_id) IS (merged.lineage_id, merged.intake_id, merged.members_id);
  DROP TABLE merged;
  ALTER TABLE writes DROP COLUMN intake_id;
  ALTER TABLE writes DROP COLUMN members_id;

  -- Why the last try of a project, pipeline, read component, followed file or saved export failed.
  CREATE TABLE failures (
    kind TEXT NOT NULL,
    task_id INTEGER NOT NULL,
    message TEXT NOT NULL,
    PRIMARY KEY (kind, task_id)
  ) STRICT;

  -- What a pipeline read when it last ran, as JSON.
  ALTER TABLE dataflows ADD COLUMN last_run TEXT;

  -- What a project's run read, by which its rows are traced to their source records.
  ALTER TABLE writes ADD COLUMN inputs_id INTEGER REFERENCES documents;

  -- A rule belongs to a dataset or to a project's output. With neither, its definition names a property.
  CREATE TABLE rules (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    dataset_id INTEGER REFERENCES datasets,
    -- The read component that has it among its tests.
    dataflow_id INTEGER REFERENCES dataflows,
    project_id INTEGER REFERENCES projects,
    role TEXT,
    definition TEXT NOT NULL
  ) STRICT;

  -- A result holds while its dataset is at that write and its basis is the same, and a refusal until a refresh succeeds.
  CREATE TABLE rule_results (
    dataset_id INTEGER NOT NULL REFERENCES datasets,
    rule_id INTEGER NOT NULL REFERENCES rules ON DELETE CASCADE,
    refused INTEGER NOT NULL,
    write_index INTEGER NOT NULL,
    basis TEXT,
    outcome TEXT NOT NULL,
    PRIMARY KEY (dataset_id, rule_id, refused)
  ) STRICT;

  CREATE TABLE refused_rows (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    dataset_id INTEGER NOT NULL REFERENCES datasets,
    rule_id INTEGER NOT NULL REFERENCES rules ON DELETE CASCADE,
    file TEXT NOT NULL,
    row_count INTEGER NOT NULL,
    layout TEXT NOT NULL
  ) STRICT;
  DROP VIEW kept_files;
  CREATE VIEW kept_files AS
  SELECT file FROM segments UNION ALL SELECT file FROM project_files UNION ALL SELECT file FROM refused_rows;

  -- The refresh that took the file's rows out.
  ALTER TABLE read_files ADD COLUMN removed_by INTEGER;
  `,
];

/** Notes each change to a property while the catalog is open, for the audit log. It is not saved. */
export const WATCH_PROPERTIES = `
  CREATE TEMP TABLE property_changes (dataset INTEGER, attribute INTEGER, key TEXT, before TEXT, after TEXT);
  CREATE TEMP TABLE audit_events (kind TEXT, summary TEXT);
  CREATE TEMP TRIGGER property_added AFTER INSERT ON properties BEGIN
    INSERT INTO property_changes VALUES (new.dataset_id, new.attribute_id, new.key, NULL, new.value);
  END;
  CREATE TEMP TRIGGER property_removed AFTER DELETE ON properties BEGIN
    INSERT INTO property_changes VALUES (old.dataset_id, old.attribute_id, old.key, old.value, NULL);
  END;
  CREATE TEMP TRIGGER property_changed AFTER UPDATE ON properties BEGIN
    INSERT INTO property_changes SELECT old.dataset_id, old.attribute_id, old.key, old.value, NULL WHERE old.key <> new.key;
    INSERT INTO property_changes VALUES (new.dataset_id, new.attribute_id, new.key, iif(old.key = new.key, old.value, NULL), new.value);
  END;`;

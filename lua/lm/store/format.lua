--- The tables of a store, and how a file is known to be one. docs/store.md explains them.
local checksums = require "lm.store.checksums"
local errors = require "lm.errors"
local sqlite = require "lm.core.sqlite"

local format = {}

local APPLICATION_ID, VERSION = sqlite.APPLICATION_ID, sqlite.STORE_FORMAT

local SCHEMA = [[
CREATE TABLE nodes (
  id INTEGER PRIMARY KEY, place TEXT NOT NULL, name TEXT NOT NULL, kind TEXT NOT NULL,
  declaration TEXT NOT NULL, inputs TEXT NOT NULL, fingerprint TEXT NOT NULL,
  needs_code INTEGER NOT NULL, manifest INTEGER, state TEXT NOT NULL);
CREATE TABLE manifests (id INTEGER PRIMARY KEY, path TEXT NOT NULL, text TEXT NOT NULL, modules TEXT NOT NULL);
CREATE TABLE home (folder TEXT NOT NULL);
CREATE TABLE segments (id INTEGER PRIMARY KEY, place TEXT NOT NULL);
CREATE TABLE chunks (
  segment INTEGER, first BLOB, rows INTEGER NOT NULL, body INTEGER NOT NULL, patched INTEGER NOT NULL,
  outline BLOB NOT NULL, PRIMARY KEY (segment, first)) WITHOUT ROWID;
CREATE TABLE bodies (id INTEGER PRIMARY KEY, twin INTEGER NOT NULL, data BLOB NOT NULL);
CREATE TABLE patches (body INTEGER PRIMARY KEY, twin INTEGER NOT NULL, data BLOB NOT NULL);
CREATE TABLE checksums (name TEXT, part, total INTEGER NOT NULL, PRIMARY KEY (name, part)) WITHOUT ROWID;
CREATE TABLE traces (remain TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE runs (
  id INTEGER PRIMARY KEY, connector TEXT NOT NULL, status TEXT NOT NULL, started TEXT NOT NULL, milliseconds INTEGER,
  read INTEGER, landed INTEGER, filtered INTEGER, rejected INTEGER, message TEXT);
CREATE TABLE assertions (
  id INTEGER PRIMARY KEY, place TEXT NOT NULL, verdict TEXT NOT NULL, left_source TEXT NOT NULL, left_row TEXT NOT NULL,
  right_source TEXT NOT NULL, right_row TEXT NOT NULL, moment INTEGER NOT NULL, author TEXT, reason TEXT);
CREATE TABLE decisions (
  id INTEGER PRIMARY KEY, place TEXT NOT NULL, row BLOB NOT NULL, key TEXT NOT NULL, "column" TEXT NOT NULL, value TEXT,
  source TEXT, reason TEXT NOT NULL, author TEXT, time TEXT NOT NULL, seen TEXT NOT NULL, basis TEXT NOT NULL);
CREATE INDEX decisions_by_cell ON decisions (place, row, "column");
CREATE TABLE rejects (id INTEGER PRIMARY KEY, place TEXT NOT NULL, data BLOB NOT NULL);
]]

---@param database lm.Database
function format.create(database)
  database:execute(("PRAGMA application_id = %d; PRAGMA user_version = %d; %s"):format(APPLICATION_ID, VERSION, SCHEMA))
  checksums.create(database)
end

--- Whether the database is a store rather than empty. Raises if it is anything else.
---@param database lm.Database
---@param name string
---@return boolean
function format.is_store(database, name)
  local id = database:run("PRAGMA application_id")[1].application_id
  if id == 0 and #database:run "SELECT 1 FROM sqlite_schema LIMIT 1" == 0 then
    return false
  elseif id ~= APPLICATION_ID then
    errors.raise(400, "%s is a SQLite file, but not a store of lm; name another with --store", name)
  end
  local version = database:run("PRAGMA user_version")[1].user_version
  if version > VERSION then
    errors.raise(409, "%s has format %d, and this lm reads format %d; use a newer lm", name, version, VERSION)
  end
  local sound, failure = pcall(checksums.verify, database, "sqlite_schema")
  if version < VERSION or errors.parts(failure) == 400 then
    database:damaged "its tables are not those of a store"
  elseif not sound then
    error(failure, 0)
  end
  return true
end

return format

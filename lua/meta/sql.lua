---@meta lm.core.sql

--- A connection that holds only the tables mounted on it, and runs one statement at a time.
---@class lm.Engine
local Engine = {}

---@param place string
---@param alias? string
function Engine:mount(place, alias) end

--- Ends the statement, and runs one that may write: once, or with each row's slots as its parameters.
---@param sql string
---@param rows? lm.Batch
function Engine:execute(sql, rows) end

--- Makes `sql` the statement, if it only reads.
---@param sql string
---@return string[] names Of its columns.
---@return table<integer, string> declared The declared types of those that are a table's.
function Engine:prepare(sql) end

--- The statement's next rows.
---@param types lm.Type[]
---@param most integer
---@return lm.Batch?
function Engine:fetch(types, most) end

--- Raises once the time limit has passed.
function Engine:check_time() end

function Engine:close() end

local sql = {}

---@param store lm.Database In a transaction, for as long as the engine lasts.
---@param seconds? number The time limit, from now on.
---@return lm.Engine
function sql.open(store, seconds) end

--- The type and the collation of a column of a table in a zone; "" is none.
---@param type lm.Type
---@param zone string
---@return string
function sql.declared(type, zone) end

---@class lm.FormulaInput
---@field name string
---@field slot integer
---@field type lm.Type
---@field declared_in? string It is declared as the column of a table in this zone is; "" is none.

--- It keeps the time limit of the engine `timed_by`.
---@alias lm.FormulaInputs { [integer]: lm.FormulaInput, timed_by: lm.Engine? }

--- Adds a column that SQLite computes. Without a `place`, a value that its cell would alter is an error.
---@param text string A SELECT of one result, which is no aggregate, from the table `lm_batch`.
---@param inputs lm.FormulaInputs That table's columns.
---@param type lm.Type
---@param place? integer Among the results of a query.
---@return lm.Step
function sql.formula(text, inputs, type, place) end

--- Gives each row as often as a SELECT has its rowid for a first result, and adds the others as columns of text.
---@param text string
---@param inputs lm.FormulaInputs
---@return lm.Step
function sql.expansion(text, inputs) end

--- Adds a column of decimals, computed from two others.
---@param operator "+"|"-"|"*"|"/"|"%"|"abs" The last overlooks the value of `right`.
---@param left integer
---@param right integer
---@return lm.Step
function sql.arithmetic(operator, left, right) end

--- The same for a quotient that is then rounded.
---@param rounding "round"|"floor"|"ceiling"|"trunc"
---@param left integer
---@param right integer
---@param places integer At most 1000 either way.
---@return lm.Step
function sql.rounded_quotient(rounding, left, right, places) end

--- One of SQL's, with all its arguments; lm.sql.plan.scalars has their types. Those on bigints start with
--- "whole ". "decimal" and "text" are casts. "tile" takes a row's number, and counts of rows and tiles.
--- "fraction" divides two counts as floats, once it has taken the third from each.
--- "joined" takes what a `join` aggregate gave, and how many of its first bytes to leave out.
--- "scramble" gives a bigint that looks random, but follows from some bytes and a seed.
---@alias lm.ScalarFunction string

--- What becomes of empty text. Marked, it is the byte 255, which only another such step may read.
---@alias lm.Emptiness "fails"|"null"|"marked"

--- Adds a column of a function's results, which is null where any argument is.
---@param name lm.ScalarFunction
---@param slots integer[]
---@param emptiness? lm.Emptiness Default: it fails.
---@return lm.Step
function sql.scalar(name, slots, emptiness) end

--- Adds a column of a template with its blanks filled from some slots.
---@param template lm.SqlTemplate
---@param slots integer[]
---@return lm.Step
function sql.template(template, slots) end

--- Adds a column that a function or an operator computes in floats. Only another such step may read floats.
---@param name string
---@param slots integer[]
---@param takes_float boolean[] For each slot: whether it holds floats, not decimals.
---@param gives_float boolean
---@return lm.Step
function sql.real(name, slots, takes_float, gives_float) end

--- Adds each row's place in its table, from 1. The rows are those of whole chunks.
---@param chunks lm.Batch For each of the table's: its name, and how many rows come before it.
---@param slot integer Of the rows' ids, or of their chunks' names.
---@return lm.Step
function sql.places(chunks, slot) end

--- Adds a column of bytes that hold the cells of some slots, and order as `key` does.
---@param key integer Of bytes, none of which starts another.
---@param slots integer[]
---@return lm.Step
function sql.wrap(key, slots) end

--- Adds those cells again, as a column for each type.
---@param slot integer
---@param types lm.Type[]
---@return lm.Step
function sql.unwrap(slot, types) end

--- Adds a column with the cells of `slot` where `test` is not null, and else those of `otherwise`.
---@param test integer
---@param slot integer
---@param otherwise integer
---@param type lm.Type
---@return lm.Step
function sql.choice(test, slot, otherwise, type) end

--- Adds a column with the start of each time's HH:MM:SS.
---@param slot integer
---@param size integer How many bytes of that.
---@param zone? string
---@return lm.Step
function sql.time_of_day(slot, size, zone) end

--- Adds a column that says whether a slot holds `text`, whatever the case of its ASCII letters.
---@param slot integer
---@param text string In lower case.
---@param at_start boolean
---@param at_end boolean
---@return lm.Step
function sql.like(slot, text, at_start, at_end) end

return sql

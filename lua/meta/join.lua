---@meta lm.core.join

local joins = {}

--- The rows after the first `done` of a batch that has just passed `index:find`, as they came to it.
---@param batch lm.Batch
---@param done integer
---@return lm.Batch
function joins.rest(batch, done) end

--- The next rows of a batch whose last slot holds matches: each once for each match, or once for none.
---@param batch lm.Batch
---@param row integer How many rows are done...
---@param match integer ...and how many matches of the next.
---@param rows integer
---@param bytes integer
---@return lm.Batch piece
---@return integer row
---@return integer match
function joins.spread(batch, row, match, rows, bytes) end

--- Adds the index's columns, from each row's first match.
---@param index lm.HashIndex
---@param matches integer
---@param noting? boolean Whether it notes the rows that it meets.
---@return lm.Step
function joins.gather(index, matches, noting) end

--- The index's next rows that a noting step has not met; none at the end.
---@param gather lm.Step
---@param done integer
---@param rows integer
---@return lm.Batch
---@return integer done
function joins.unmet(gather, done, rows) end

--- Adds the index's first `count` columns, each as a list over all the matches.
---@param index lm.HashIndex
---@param matches integer
---@param count integer
---@return lm.Step
function joins.lists(index, matches, count) end

--- Adds the matches again, null where their number is a fault of `subject`. Without a reason, it is not.
---@param matches integer
---@param subject integer
---@param several? string
---@param none? string
---@return lm.Step
function joins.single(matches, subject, several, none) end

--- Adds the matches again, without those that some steps drop. These see a row for each match: a slot that
--- is not theirs, then `slots`, then that one match. They may add slots and drop rows.
---@param matches integer
---@param slots integer[]
---@param chain lm.Step[]
---@return lm.Step
function joins.sieve(matches, slots, chain) end

--- Adds a column with the number of each row's matches.
---@param matches integer
---@return lm.Step
function joins.count(matches) end

--- Adds a column with the sum of each list of decimals in a slot. No item may be null.
---@param list integer
---@return lm.Step
function joins.sum(list) end

--- Adds the ids of joined rows.
---@param left integer
---@param right? integer
---@return lm.Step
function joins.ids(left, right) end

--- An entity's lookup. Adds the index's columns, the listing of several matches, and their count.
---@param index lm.HashIndex
---@param matches integer
---@param sought integer[] The slots of the key and the ranges' values.
---@param source string
---@param names string[] Of the columns to list.
---@return lm.Step
function joins.lookup(index, matches, sought, source, names) end

--- For `batch:run`. Counts the rows that many-to-many matches would make, until past `enough`.
---@param index lm.HashIndex
---@param matches integer
---@param enough integer
---@return lm.Step
function joins.growth(index, matches, enough) end

--- Takes the largest many-to-many match out of what a step has counted.
---@param growth lm.Step
---@return integer? row The first on the right.
---@return integer lefts
---@return integer pairs
function joins.largest(growth) end

return joins

---@meta lm.core.call

---@class lm.CallPlan
---@field arguments { passing: "value"|"list"|"row", slots: integer[], present?: integer }[]
---@field subject? integer The slot that faults name, and whose nulls get no call.
---@field giving "value"|"truth"|"rows"
---@field types (lm.Type|false)[] Of the first results; false where any will do.
---@field zone? string
---@field label string What reasons call the function.
---@field remembers? boolean Whether results may be reused for the same subject.
---@field recipe? string A chunk that makes the callee in another Lua state.

--- The Lua side of a call. Its list holds, for each row argument, a metatable and then the names.
---@class lm.Callee
---@field fn function
---@field places? table<any, integer|string|false> For a key of a returned row: its result, what is wrong, or false.

local calls = {}

--- Adds a slot for each result. With a recipe it is a step like any other; without, give it to `run`.
--- Counts the rows left out and the rows added.
---@param plan lm.CallPlan
---@return lm.Step
function calls.new(plan) end

---@param step lm.Step
---@param callee lm.Callee
---@param batch lm.Batch
function calls.run(step, callee, batch) end

--- The narrowest type that holds a slot's results; nil if all are null.
---@param batch lm.Batch
---@param slot integer
---@return lm.Type?
function calls.type(batch, slot) end

--- Gives the results from slot `first` on their final types, and adds those that a batch lacks.
---@param first integer
---@param types lm.Type[]
---@param zone? string
---@return lm.Step
function calls.unify(first, types, zone) end

--- What a chunk returns in a new state. It may fail only for want of memory.
---@param chunk string
---@return string
function calls.elsewhere(chunk) end

return calls

---@meta lm.core.spark

local spark = {}

--- Adds the number of the task, from 0, that each folded key belongs to.
---@param key integer
---@param tasks integer
---@return lm.Step
function spark.deal(key, tasks) end

--- Runs a program, with no shell, until it ends or Ctrl-C stops it.
---@param words string[] Its path, then its arguments.
---@param log string The file for all that it prints.
---@return boolean? succeeded Nil if it could not be started.
---@return string? message
function spark.run(words, log) end

--- Makes a new folder that only its owner may enter.
---@param prefix string What its path starts with.
---@return string? path
---@return string? message
function spark.folder(prefix) end

--- Gives one folder the owner, group and permissions of another, as far as it may.
---@param from string
---@param to string
---@return true?
---@return string? message
function spark.copy_rights(from, to) end

return spark

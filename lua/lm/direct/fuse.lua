--- Fuses files as an entity fuses tables, with no manifest and no store.
local Flow = require "lm.flow"
local errors = require "lm.errors"
local files = require "lm.direct.files"
local fusion = require "lm.entity.fusion"
local keys = require "lm.core.key"
local make_plan = require "lm.entity.plan"
local names = require "lm.names"
local stats = require "lm.entity.stats"
local steps = require "lm.core.step"

---@class lm.FileFusion
---@field match string[] Each a column, or its names in the files' order, joined by "=".
---@field fold? "number"|"exact"

---@class lm.FusedFile: lm.StoredTable
---@field name string Its table's.
---@field flow lm.Flow
---@field columns lm.Column[]
---@field rows integer
---@field count lm.Step

---@param word string
---@param first lm.Flow
---@param count integer How many files there are.
---@return string[] spellings One for each file; the last name given serves the files after it.
local function spellings_of(word, first, count)
  local spellings = {}
  for name in (word .. "="):gmatch(names.find(first.columns, word) and "(.*)=" or "%s*(.-)%s*=") do
    spellings[#spellings + 1] = name
  end
  if #spellings > count then
    errors.raise_option("match", "%s has %d names; give at most one for each file", errors.show(word), #spellings)
  end
  for i = #spellings + 1, count do
    spellings[i] = spellings[i - 1]
  end
  return spellings
end

--- Finds the key in each file.
---@param opened lm.FusedFile[]
---@param words string[]
---@return string[] match The key's names, which are those of the first file.
---@return table<lm.Column, string> renamed
local function find_key(opened, words)
  local match, renamed = {}, {}
  for part, word in ipairs(words) do
    local spellings = spellings_of(word, opened[1].flow, #opened)
    for i, file in ipairs(opened) do
      local column = names.find(file.columns, spellings[i]) or i > 2 and names.find(file.columns, spellings[1])
      if not column then
        local advice = i > 1 and not word:find "=" and ("\n  Where the headers differ, match on %s=OTHER."):format(word)
        errors.raise_option("match", "%s%s", names.no_column(file.columns, spellings[i], file.flow.name), advice or "")
      elseif renamed[column] then
        errors.raise_option("match", "%s of %s is given twice; keep one", errors.show(column.name), file.flow.name)
      end
      ---@cast column lm.Column
      match[part] = match[part] or column.name
      renamed[column] = match[part]
    end
  end
  return match, renamed
end

--- Gives a file's key the entity's names, and moves aside the columns that had those or "_conflicts".
---@param file lm.FusedFile
---@param renamed table<lm.Column, string>
---@param notify fun(message: string)
local function rename(file, renamed, notify)
  local reserved, taken = { _conflicts = true }, {}
  for _, column in ipairs(file.columns) do
    taken[names.caseless(column.name)] = true
    if renamed[column] and renamed[column] ~= column.name then
      reserved[names.caseless(renamed[column])] = true
    end
  end
  for _, column in ipairs(file.columns) do
    local name = renamed[column]
    if not name and reserved[names.caseless(column.name)] then
      name = names.unused(("%s_%s"):format(file.name:sub(3), column.name:match "^_?(.*)"), taken)
      notify(("%s: %s is called %s here, as its name is taken."):format(file.flow.name, column.name, name))
    end
    column.name = name or column.name
  end
end

--- No hook can type a file's text here, so the values that meet it are compared as they print.
---@param plan lm.EntityPlan
---@param notify fun(message: string)
local function meet_text(plan, notify)
  local mixed = {}
  for _, column in ipairs(plan.columns) do
    for _, held in ipairs(column.type == "text" and column.held or {}) do
      local own = held.column --[[@as lm.Column]]
      local file = held.source.table --[[@as lm.FusedFile]]
      if own.type ~= "text" then
        own.type, own.slot = "text", file.flow:add(steps.cast(own.slot, "text"))
        mixed[#mixed + 1] = not column.is_key and mixed[#mixed] ~= column.name and column.name or nil
      end
    end
  end
  if #mixed > 0 then
    notify(("Compared as text, which some files hold: %s. lm init drafts the hooks."):format(table.concat(mixed, ", ")))
  end
end

---@param plan lm.EntityPlan
---@return boolean
local function shares_only_key(plan)
  for _, column in ipairs(plan.columns) do
    if #column.held > 1 and not column.is_key then
      return false
    end
  end
  return true
end

---@param owner lm.Flow Closes the files.
---@param list lm.Declaration[]
---@param options lm.FileFusion
---@param notify fun(message: string)
---@return lm.EntityPlan
local function plan_of(owner, list, options, notify)
  local opened, by_name, sources, called = {}, {}, {}, files.names(list)
  for i, source in ipairs(list) do
    local flow, name = owner:own(files.land({ from = source }, notify)), names.table("t_", called[i])
    opened[i] = { name = name, flow = flow, columns = flow.columns, rows = 0, count = steps.count() }
    by_name[name], sources[i] = opened[i], { table = name }
    flow:step(opened[i].count)
    flow.hidden.id = flow:add(keys.number_rows(0))
  end
  local match, renamed = find_key(opened, options.match)
  for _, file in ipairs(opened) do
    rename(file, renamed, notify)
  end
  local declaration =
    { _kind = "lm", _where = "", name = "fuse", match = match, sources = sources, fold = options.fold }
  local plan = make_plan(declaration --[[@as lm.Declaration]], function(name)
    return by_name[name]
  end)
  meet_text(plan, notify)
  if #opened > 1 and shares_only_key(plan) then
    notify "The files have only the key in common, so nothing is compared between them. lm init pairs their columns."
  end
  return plan
end

--- Gives the fused rows to `sink`. They are all counted, however few it reads.
---@param list lm.Declaration[] The files' sources.
---@param options lm.FileFusion
---@param notify fun(message: string)
---@param sink fun(flow: lm.Flow)
---@return lm.EntityStats
return function(list, options, notify, sink)
  local owner <close> = Flow.of_rows("files", {}, {})
  local plan = plan_of(owner, list, options, notify)
  local flow <close> = fusion.fuse(plan, function(file)
    ---@cast file lm.FusedFile
    return file.flow
  end)
  local tally = stats.tally(plan, flow)
  table.insert(flow.columns, { name = "_conflicts", type = "conflicts", slot = flow.hidden.conflicts })
  local pull = flow:pull()
  local shown = Flow.new(flow.name, {}, pull)
  shown.columns, shown.width = flow.columns, flow.width
  sink(shown)
  for batch in pull do
    batch:close()
  end
  for _, source in ipairs(plan.sources) do
    local file = source.table --[[@as lm.FusedFile]]
    file.rows = file.count:counts()
  end
  return stats.of(plan, { tally:counts() })
end

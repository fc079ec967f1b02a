--- Drafts the manifest that fuses some files.
local Code = require "lm.draft.code"
local direct = require "lm.direct.files"
local errors = require "lm.errors"
local find_key = require "lm.draft.key"
local names = require "lm.names"
local paths = require "lm.paths"
local remarks_on_key = require "lm.draft.remarks"
local survey = require "lm.draft.survey"
local typing = require "lm.draft.typing"

---@class lm.Draft
---@field files lm.DraftFile[]
---@field found lm.DraftKey
---@field groups table<lm.DraftColumn, lm.DraftGroup>
---@field is_key table<lm.DraftGroup, boolean>
---@field folder string That all the files are under, with its last slash; or empty.

local function ignore() end

--- The columns of a group, in the files' order.
---@param group lm.DraftGroup
---@return lm.DraftColumn[]
local function members(group)
  local list = {}
  for i, number in ipairs(names.sorted(group.columns)) do
    list[i] = group.columns[number]
  end
  return list
end

---@param column lm.DraftColumn
---@return string
local function called(column)
  return ("%s of %s"):format(errors.show(column.name), column.file.name)
end

---@param column lm.DraftColumn
---@param kind string
---@param option? string
---@return string
local function hook_for(column, kind, option)
  local separator = column.reading.separator
  option = option or separator and "decimal_separator = " .. Code.string(separator)
  return ("hooks.parse_%s { column = %s%s },"):format(kind, Code.string(column.name), option and ", " .. option or "")
end

--- A column's hook; or, commented out, the hooks that it might need.
---@param code lm.Code
---@param draft lm.Draft
---@param column lm.DraftColumn
local function write_hook(code, draft, column)
  local group, reading = draft.groups[column], column.reading
  local kind, obstacle = typing.together(members(group))
  -- A key's plain numbers match by value as they are.
  if not kind or column.type ~= "text" or draft.is_key[group] and kind ~= "date" then
    return
  elseif not obstacle then
    return code:line(hook_for(column, kind))
  end
  local doubt = reading.doubt
    or obstacle == column and ("it does not read as a %s"):format(kind)
    or "so does " .. called(obstacle)
  code:comment("CHECK: %s stays text: %s.", errors.show(column.name), doubt)
  local options = reading.options or {}
  for i = 1, math.max(1, #options) do
    code:line("-- " .. hook_for(column, kind, options[i]))
  end
end

---@param code lm.Code
---@param draft lm.Draft
---@param file lm.DraftFile
local function write_connector(code, draft, file)
  local source, has_time, figure = file.source, false, nil
  local path = (draft.folder ~= "" and "folder .. " or "") .. Code.string(source.path:sub(#draft.folder + 1))
  local more = source.table and ", table = " .. Code.string(source.table)
    or source.encoding and ", encoding = " .. Code.string(source.encoding)
  code:open "table = lm.connector {"
  code:line(("name = %s,"):format(Code.string(file.name)), names.count(file.rows, "row"))
  more = (more or "") .. (source.totals and ', totals = "skip"' or "")
  if source.totals then
    code:comment 'CHECK: the last row looks like totals, and is left out. Say "keep" if it is data.'
  end
  code:line(("from = lm.%s { path = %s%s },"):format(source._kind, path, more))
  for _, column in ipairs(file.columns) do
    has_time = has_time or column.reading.has_time or false
    figure = figure or column.reading.kind and column.name:find "^%-?%d[%d.,/-]*$" and column.name
  end
  if figure then
    local advice = "If there is no header, give the source header = false and columns = { ... }."
    code:comment("CHECK: the name %s looks like a value. %s", errors.show(figure), advice)
  end
  if has_time then
    code:line('-- zone = "Europe/Paris",', "CHECK: times without an offset are read as UTC.")
  end
  code:open "hooks = {"
  for _, column in ipairs(file.columns) do
    write_hook(code, draft, column)
  end
  code:close()
  code:close()
end

--- Why a column is paired as it is, where its name does not tell.
---@param paired? lm.Paired
---@return string?
local function remark_on(paired)
  if not paired then
    return nil
  end
  local compared, equal = paired.agreement.compared, paired.agreement.equal
  local evidence = ("equal in %d of %s"):format(equal, names.count(compared, "row"))
  if paired.by == "nothing" then
    return ("CHECK: is it %s?%s"):format(called(paired.with), compared > 0 and " They are " .. evidence .. "." or "")
  elseif paired.by == "values" then
    return ("%spaired by values, %s"):format(equal < 3 and "CHECK: " or "", evidence)
  end
  return equal * 2 < compared and "CHECK: paired by name, but " .. evidence or nil
end

---@param code lm.Code
---@param draft lm.Draft
---@param file lm.DraftFile
local function write_map(code, draft, file)
  code:open "map = {"
  for _, column in ipairs(file.columns) do
    local name = draft.groups[column].name --[[@as string]]
    local entry = name == column.name and Code.string(name)
      or ("{ %s = %s }"):format(Code.field(column.name), Code.string(name))
    code:line(entry .. ",", remark_on(draft.found.paired[column]))
  end
  code:close()
end

--- Whether a file spells one key in two ways, such as 1.1 and 1.10, which an entity refuses to judge.
---@param draft lm.Draft
---@return boolean
local function needs_fold(draft)
  for number, file in ipairs(draft.files) do
    local key, respelled = {}, false
    for i, group in ipairs(draft.found.key) do
      local column = group.columns[number]
      key[i], respelled = column.name, respelled or column.facts.respelled > 0
    end
    if respelled then
      local fused, failure = pcall(require "lm.direct.fuse", { file.source }, { match = key }, ignore, ignore)
      if not fused then
        return errors.advises(failure, "fold") or error(failure, 0)
      end
    end
  end
  return false
end

---@param code lm.Code
---@param draft lm.Draft
local function write_key(code, draft)
  local key = {}
  for i, group in ipairs(draft.found.key) do
    key[i] = Code.string(group.name)
  end
  for _, sentence in ipairs(remarks_on_key(draft.files, draft.found)) do
    code:comment("%s", sentence)
  end
  code:line(("match = { %s },"):format(table.concat(key, ", ")))
  if needs_fold(draft) then
    code:line('fold = "exact",', 'CHECK: keys such as 1.1 and 1.10 stay apart; "number" makes them one.')
  end
end

---@param draft lm.Draft
---@return string
local function spell(draft)
  local code = Code.new()
  code:comment "Drafted by lm init. It builds as it is; each CHECK marks something that the files left open."
  code:line 'local lm = require "lm"'
  code:line "local hooks = lm.hooks"
  code:line ""
  if draft.folder ~= "" then
    code:comment 'Make it "" once this manifest is in that folder: a relative path starts from here.'
    code:line("local folder = " .. Code.string(draft.folder))
    code:line ""
  end
  code:open "return lm.entity {"
  code:line 'name = "Fused",'
  write_key(code, draft)
  code:comment "Where sources disagree, the first one wins and the conflict is kept."
  if draft.found.is_cut then
    code:comment "CHECK: too many columns differ in name to compare them all by value; more of them may be pairs."
  end
  code:open "sources = {"
  for _, file in ipairs(draft.files) do
    code:open "{"
    write_connector(code, draft, file)
    write_map(code, draft, file)
    code:close()
  end
  code:close()
  code:close()
  return code:text()
end

---@param files lm.DraftFile[]
---@return string
local function common_folder(files)
  local folder = files[1].source.path:match "^/.*/" or ""
  for _, file in ipairs(files) do
    while file.source.path:sub(1, #folder) ~= folder do
      folder = folder:match "^(/.*/)[^/]*/$" or ""
    end
  end
  return folder
end

---@param path string
local function check_lasting(path)
  local mode = not paths.is_url(path) and require("lfs").attributes(path, "mode")
  if path == "-" or mode and mode ~= "file" and mode ~= "directory" then
    errors.raise(
      400,
      "%s can be read only once, and a manifest reads it at every build; save it as a file",
      paths.show(path)
    )
  elseif paths.is_url(path) and paths.show(path) ~= path then
    errors.raise(400, "the address %s has more to it, which may be a secret; save it as a file", paths.show(path))
  end
end

--- A last row that looks like totals stops a build, so the draft leaves it out and says so.
---@param name string
---@param source lm.Declaration
---@param notify fun(message: string)
---@return lm.DraftFile
local function surveyed(name, source, notify)
  local read, outcome = xpcall(survey, errors.traced, name, source, notify)
  if read or not errors.advises(outcome, "totals") then
    return read and outcome or error(outcome, 0)
  end
  source.totals = "skip"
  return survey(name, source, notify)
end

---@param list string[]
---@param encodings? string[]
---@param notify fun(message: string)
---@return string
return function(list, encodings, notify)
  for _, path in ipairs(list) do
    check_lasting(path)
  end
  local sources = direct.sources(list, encodings)
  local files, called_as, taken = {}, direct.names(sources), { _conflicts = true }
  for i, source in ipairs(sources) do
    files[i] = surveyed(called_as[i], source, notify)
    if #files[i].columns == 0 then
      errors.raise(400, "%s has no columns to draft from; give a file with at least one row", paths.show(source.path))
    end
    for _, column in ipairs(files[i].columns) do
      column.reading = typing.reading(column)
    end
  end
  local draft = { files = files, found = find_key(files), groups = {}, is_key = {}, folder = common_folder(files) }
  for i, group in ipairs(draft.found.groups) do
    group.name, draft.is_key[group] = names.unused(group.columns[group.first].name, taken), i <= #draft.found.key
    for _, column in pairs(group.columns) do
      draft.groups[column] = group
    end
  end
  return spell(draft)
end

--- Runs a manifest's text, with the modules beside it, and gathers all its mistakes.
local declare = require "lm.manifest.declare"
local errors = require "lm.errors"
local paths = require "lm.paths"

local evaluate = {}

local YAML_ADVICE = [[
%s is YAML, and a manifest is Lua. It looks like this:

  local lm = require "lm"
  local erp = lm.connector { name = "erp", from = lm.csv "erp.csv" }
  return lm.entity {
    name = "Order",
    match = { "order_no" },
    sources = { { table = erp, map = { order_no = "order_no", due_at = "due" } } },
  }]]

---@param path string
---@return string? text
---@return string? message
local function read_file(path)
  local file <close>, message = io.open(path, "rb")
  if not file then
    return nil, message and message:sub(#path + 3)
  end
  local text, failure = file:read "a"
  return text and text:gsub("^\239\187\191", ""), failure
end

--- The text of module `name` and its path from the manifest's folder, if it is there.
---@param manifest lm.Manifest
---@param name string
---@return string? text
---@return string file
local function module_text(manifest, name)
  local stem = name:gsub("%.", "/")
  local files = (name == "lm" or name:find "^lm%.") and {} or { stem .. ".lua", stem .. "/init.lua" }
  for _, file in ipairs(files) do
    manifest.modules[file] = manifest.modules[file] or read_file(paths.folder(manifest.path) .. "/" .. file)
    if manifest.modules[file] then
      return manifest.modules[file], file
    end
  end
  return nil, stem
end

--- Keeps also the modules that are required only inside functions, which run later.
---@param manifest lm.Manifest
---@param text string
---@param seen table<string, boolean>
local function keep_named_modules(manifest, text, seen)
  for name in text:gmatch "require%s*%(?%s*[\"']([%w_.-]+)[\"']" do
    local module = not seen[name] and module_text(manifest, name)
    seen[name] = true
    if module then
      keep_named_modules(manifest, module, seen)
    end
  end
end

--- The globals of a manifest: Lua's, and a `require` that looks beside it first.
---@param manifest lm.Manifest
---@return table
local function environment(manifest)
  local globals, loaded = {}, {}
  local provided = setmetatable({}, { __index = _G })
  function provided.require(name)
    if loaded[name] == nil then
      local text, file = module_text(manifest, tostring(name))
      if not text then
        return require(name)
      end
      local chunk, message = load(text, "@" .. paths.show(paths.folder(manifest.path) .. "/" .. file), "t", globals)
      loaded[name] = (chunk or error(message, 0))(name) or true
    end
    return loaded[name]
  end
  -- Hidden from fingerprints, which would reach the manifest's whole text through it.
  return setmetatable(globals, { __index = provided, __metatable = false })
end

--- The line on which a field is set, as far as the text tells: its constructor starts at `line`.
---@param text string
---@param line integer
---@param path string Such as "entity.sources[2].map".
---@return integer
local function line_of(text, line, path)
  local at = 1
  for _ = 2, line do
    at = text:match("\n()", at) or at
  end
  local start, scope = at, text:match("%b{}", at) or ""
  local limit = (text:find("{", at, true) or at) + #scope
  for name, index in path:gsub("^[^.]*", ""):gmatch "%.([%w_]+)%[?(%d*)" do
    local found = text:find("%f[%w_]" .. name .. "%s*=[^=]", at)
    at = found and found < limit and found or at
    local items = index ~= "" and text:match("^[%w_]+%s*=%s*{()", at)
    for item = 1, items and tonumber(index) or 0 do
      local opens, closes = text:find("%b{}", items)
      if not opens or opens > limit then
        break
      end
      at, items = item == tonumber(index) and opens or at, closes + 1
    end
  end
  return line + select(2, text:sub(start, at):gsub("\n", ""))
end

--- The first line of an error, without Lua's list of the places where it looked for a module.
---@param failure any
---@return string
local function plainly(failure)
  local message = errors.is(failure) and failure.message or tostring(failure)
  local module = message:match "module '(.-)' not found"
  if module then
    return ("no module %s is beside the manifest, or installed"):format(errors.show(module))
  end
  return message .. (message:find "global 'lm'" and '; start the manifest with: local lm = require "lm"' or "")
end

--- Adds the manifest's line to an error that lacks one.
---@param name string
---@return fun(failure: any): string
local function locating(name)
  return function(failure)
    local message = plainly(failure)
    for level = 2, message:find "^[^\n]-:%d+:" and 0 or 200 do
      local frame = debug.getinfo(level, "Sl")
      if frame and frame.source == "@" .. name then
        return ("%s:%d: %s"):format(name, frame.currentline, message)
      end
    end
    return message
  end
end

--- Runs a manifest, adding to its `modules`.
---@param manifest lm.Manifest
---@return any returned
---@return string[] mistakes
function evaluate.run(manifest)
  local name, found = paths.show(manifest.path), {}
  local chunk, message = load(manifest.text, "@" .. name, "t", environment(manifest))
  if name:find "%.ya?ml$" or not chunk and ("\n" .. manifest.text):find "\n%-? ?%a+: " then
    return nil, { YAML_ADVICE:format(name) }
  elseif not chunk and name:find "%.%w+$" and not name:find "%.lua$" then
    return nil,
      { ("%s is not a manifest, which is Lua; to draft one from files of data: lm init %s"):format(name, name) }
  elseif not chunk then
    return nil, { message }
  end
  keep_named_modules(manifest, manifest.text, {})

  local outer = declare.loading
  declare.loading = {
    folder = paths.folder(manifest.path),
    mistake = function(file, line, path, text)
      line = file == name and line_of(manifest.text, line, path) or line
      found[#found + 1] =
        { line = line, order = #found, text = ("%s:%d: %s: %s"):format(file or name, line, path, text) }
    end,
  }
  local ran, returned = xpcall(chunk, locating(name))
  declare.loading = outer

  table.sort(found, function(a, b)
    return a.line < b.line or a.line == b.line and a.order < b.order
  end)
  local mistakes, seen = {}, {}
  for _, mistake in ipairs(found) do
    mistakes[#mistakes + 1] = not seen[mistake.text] and mistake.text or nil
    seen[mistake.text] = true
  end
  mistakes[#mistakes + 1] = not ran and returned or nil
  return ran and returned or nil, mistakes
end

---@param path string
---@return lm.Manifest
function evaluate.read(path)
  local text, message = read_file(path)
  if not text and not require("lfs").attributes(path) then
    errors.raise(404, "%s", require("lm.read.glob").missing(paths.absolute(path), { "lua" }))
  elseif not text then
    errors.raise(404, "cannot read the manifest %s: %s", path, message)
  end
  return { path = paths.absolute(path), text = text, modules = {} }
end

return evaluate

--- Runs a manifest's text, with the modules beside it, and gathers all its mistakes.
local blame = require "lm.manifest.blame"
local declare = require "lm.manifest.declare"
local errors = require "lm.errors"
local paths = require "lm.paths"

local evaluate = {}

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
    (manifest.sought or {})[file] = true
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
    if loaded[name] == false then
      errors.raise(400, "the module %s requires itself, directly or not", errors.show(name))
    elseif loaded[name] == nil then
      local text, file = module_text(manifest, tostring(name))
      if not text then
        return require(name)
      end
      local chunk, message = load(text, "@" .. paths.show(paths.folder(manifest.path) .. "/" .. file), "t", globals)
      loaded[name] = false
      local _unless_loaded <close> = setmetatable({}, {
        __close = function()
          loaded[name] = loaded[name] or nil
        end,
      })
      loaded[name] = (chunk or error(message, 0))(name) or true
    end
    return loaded[name]
  end
  -- Hidden from fingerprints, which would reach the manifest's whole text through it.
  return setmetatable(globals, { __index = provided, __metatable = false })
end

--- Runs a manifest, adding to its `modules`.
---@param manifest lm.Manifest
---@return any returned Several values as one list. It means nothing if there are mistakes.
---@return string[] mistakes
function evaluate.run(manifest)
  local name, found = paths.show(manifest.path), {}
  local chunk, message = load(manifest.text, "@" .. name, "t", environment(manifest))
  if not chunk or name:find "%.ya?ml$" then
    return nil, { blame.not_lua(name, manifest.text) or message }
  end
  keep_named_modules(manifest, manifest.text, {})

  local outer = declare.loading
  declare.loading = {
    folder = paths.folder(manifest.path),
    mistake = function(file, line, path, text)
      line = file == name and blame.line(manifest.text, line, path) or line
      found[#found + 1] =
        { line = line, order = #found, text = ("%s:%d: %s: %s"):format(file or name, line, path, text) }
    end,
  }
  local returned = table.pack(xpcall(chunk, blame.handler(name)))
  declare.loading = outer

  table.sort(found, function(a, b)
    return a.line < b.line or a.line == b.line and a.order < b.order
  end)
  local mistakes, seen = {}, {}
  for _, mistake in ipairs(found) do
    mistakes[#mistakes + 1] = not seen[mistake.text] and mistake.text or nil
    seen[mistake.text] = true
  end
  mistakes[#mistakes + 1] = not returned[1] and returned[2] or nil
  return returned.n > 2 and { table.unpack(returned, 2, returned.n) } or returned[2], mistakes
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

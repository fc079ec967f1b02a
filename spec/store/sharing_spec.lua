local hubs = require "spec.support.hubs"
local lfs = require "lfs"
local lm = require "lm"
local scratch = require "spec.support.scratch"

local FILES = {
  ["a.csv"] = "id\n1\n",
  ["a.lua"] = 'local lm = require "lm"; return lm.connector { name = "a", from = lm.csv "a.csv" }',
  ["b.lua"] = 'local lm = require "lm"; return lm.connector { name = "b", from = lm.csv "a.csv" }',
  -- It holds the store, with more written than SQLite's cache takes, until a line comes from `go`.
  ["hold.lua"] = [[
    hub:transaction(function()
      local rows = {}
      for i = 1, 40 do rows[i] = { text = (i .. "x"):rep(40000) } end
      local from = lm.rows { columns = { "text" }, fn = function() return ipairs(rows) end }
      hub:build(lm.connector { name = "held", from = from })
      io.open("ready", "w"):close()
      assert(io.open("go"):read() == "commit", "given up")
    end)]],
  ["hasty.lua"] = 'require("lm.settings").writer_wait = 0; hub:build "b.lua"',
}

--- Runs `meanwhile` during another process's transaction, which then gets the word `ending`.
local function during_a_run(dir, meanwhile, ending)
  local script =
    "mkfifo ready go; lm repl hold.lua 2> hold.err & held=$!; cat ready; %s\necho %s > go; wait; rm ready go"
  return dir:run(script:format(meanwhile, ending or "commit"))
end

local NAMES = "lm list -o csv | cut -d, -f1 | tail -n +2 | sort | xargs"

for state, setup in pairs { ["a new store"] = "true", ["a store"] = "lm build a.lua" } do
  local before = setup == "true" and "" or "a "
  describe("during a run on " .. state, function()
    it("a reader sees the state before it, and a writer is told who holds it", function()
      local dir <close> = scratch(FILES)
      dir:ok(setup)
      local out, err = during_a_run(dir, "echo $held; " .. NAMES .. "; lm repl hasty.lua; stat -c %a lm.db* | uniq")
      local process, rest = out:match "^(%d+)\n(.*)"
      assert.equal(before:gsub(" ", "") .. "\n600\n", rest)
      local message = "Error 409: lm.db is being written by process %s (lm repl hold.lua); try again when it ends\n"
      assert.equal(message:format(process), err)
      assert.equal(before .. "held\n", dir:ok(NAMES))
    end)

    for ending, held in pairs { commit = " held", fail = "" } do
      it("other writers wait, and lose nothing if it ends with " .. ending, function()
        local dir <close> = scratch(FILES)
        dir:ok(setup)
        local _, err = during_a_run(dir, "lm build a.lua & lm build b.lua & sleep 0.1", ending)
        assert.equal("", err)
        assert.equal("a b" .. held .. "\nlm.db\n", dir:ok("lm check > /dev/null && " .. NAMES .. "; ls lm.db*"))
      end)
    end
  end)
end

describe("a new store", function()
  it("takes nothing from the log of a removed one", function()
    local dir <close> = scratch(FILES)
    dir:write("die.lua", 'hub:build "b.lua"; os.execute "kill -9 $PPID"')
    dir:run "lm build a.lua; lm repl die.lua"
    assert.equal("a\n", dir:ok("test -s lm.db-wal && rm lm.db && lm build a.lua > /dev/null && " .. NAMES))
  end)

  it("is made where a link leads", function()
    local dir <close> = scratch(FILES)
    dir:ok "mkdir far && ln -s far/real.db lm.db && lm build a.lua && test -L lm.db && lm check --store far/real.db"
  end)

  it("needs a folder, and a check needs a store", function()
    local dir <close> = scratch(FILES)
    local _, err = dir:run "lm build a.lua --store no/lm.db; lm check; lm list --store ."
    local expected = {
      "Error 400: cannot write no/lm.db: its folder does not exist; make it first\n",
      "Error 404: there is no store at lm.db; name one with --store\n",
      ("Error 400: %s is not a file, so it cannot be a store; name another with --store\n"):format(dir.folder),
    }
    assert.equal(table.concat(expected), err)
  end)
end)

describe("a store that cannot be written", function()
  local UNPRIVILEGED = "as() { if [ $UID = 0 ]; then setpriv --bounding-set -dac_override $@; else $@; fi; }; "
  for _, what in ipairs { "lm.db", "." } do
    it("is read, checked and copied when " .. what .. " is read-only", function()
      local dir <close> = scratch(FILES)
      dir:ok("lm build a.lua && mkdir out && chmod a-w " .. what)
      local commands =
        "as lm get a -o csv; as lm check; as lm backup out/c.db; as lm build b.lua; chmod u+w .; ls lm.db*"
      local out, err = dir:run(UNPRIVILEGED .. commands)
      assert.equal("id\n1\nlm.db is sound: 1 table, 1 row.\nCopied 1 table and 1 row to out/c.db.\nlm.db\n", out)
      assert.equal("Error 409: lm.db cannot be changed, because it or its folder is read-only\n", err)
    end)
  end

  it("is read when no file can grow", function()
    local dir <close> = scratch(FILES)
    assert.equal("id\n1\n", dir:ok "lm build a.lua > /dev/null && ulimit -f 0 && lm get a -o csv")
  end)
end)

describe("a backup", function()
  it("taken during a run has the state before it, and is private", function()
    local dir <close> = scratch(FILES)
    dir:ok "lm build a.lua"
    assert.equal("Copied 1 table and 1 row to c.db.\n", (during_a_run(dir, "lm backup c.db")))
    assert.equal("a\n600 c.db\n", dir:ok("LM_STORE=c.db " .. NAMES .. "; stat -c '%a %n' c.db*"))
  end)

  it("replaces only what it is told to, and can be restored", function()
    local dir <close> = scratch(FILES)
    dir:ok "lm build a.lua && lm backup c.db && lm build b.lua"
    local _, err = dir:run "lm backup c.db; lm backup lm.db --force; lm backup a.csv --force"
    local expected = {
      "Error 409: c.db exists; pass --force to replace it\n",
      "Error 400: cannot export to lm.db: it is the store; choose another path\n",
      "Error 400: cannot export to a.csv: it is an input of connector a; choose another path\n",
    }
    assert.equal(table.concat(expected), err)
    assert.equal("a\n", dir:ok("lm backup lm.db --store c.db --force > /dev/null && " .. NAMES))
  end)
end)

describe("Ctrl-C", function()
  it("ends a phase that never comes back", function()
    local dir <close> = scratch {
      ["spin.lua"] = 'coroutine.wrap(function() io.open("ready", "w"):close() while os.time() do end end)()',
    }
    local _, err, status = dir:run "mkfifo ready; lm repl spin.lua & cat ready; kill -INT $!; wait $!"
    assert.same({ "Interrupted.\n", 130 }, { err, status })
  end)
end)

describe("a deleted connector", function()
  local SECRET = "zq7secret"

  local function entity(...)
    return lm.entity { name = "Both", match = "id", sources = { ... } }
  end

  local function holders(dir)
    return (dir:run("grep -rl " .. SECRET .. " . | sort | xargs"))
  end

  local function filled(dir)
    local hub = hubs.open(dir:path "lm.db")
    local open = { table = hubs.feed("open", { "id", "note" }, { { id = "1", note = "plain" } }) }
    local rows = { { id = "1", note = SECRET }, { id = "2", note = "b", n = SECRET } }
    local hooks = { lm.hooks.parse_number { column = "n", decimal_separator = ".", on_error = "reject" } }
    local hidden = { table = hubs.feed("hidden", { "id", "note", "n" }, rows, { hooks = hooks }) }
    hub:build { entity(open, hidden), lm.entity { name = "Copy", match = "id", sources = { { table = "Both" } } } }
    hub:decide("Both", "1", "note", { source = "t_hidden", reason = "Newer" })
    hub:search(SECRET)
    hub:build(entity(open))
    hub.store.name = "lm.db"
    return hub
  end

  it("leaves no trace in the file, its log, others' last states, decisions or the search index", function()
    for _, nested in ipairs { false, true } do
      local dir <close> = scratch()
      local hub <close> = filled(dir)
      assert.not_equal("\n", holders(dir))
      if nested then
        hub:transaction(function()
          hub:delete "hidden"
        end)
      else
        hub:delete "hidden"
      end
      assert.equal("\n", holders(dir))
      assert.is_nil(lfs.attributes(dir:path "lm.db-search"))
      assert.same({ tables = 3, rows = 3 }, hub:check())
    end
  end)

  it("is scrubbed by the next run if a reader was in the way, whom it does not disturb", function()
    local dir <close> = scratch()
    local _tuned <close> = hubs.tuned { writer_wait = 0 }
    local hub <close> = filled(dir)
    local reader <close> = hubs.open(dir:path "lm.db")
    local rows = reader:flow "hidden"
    hub:delete "hidden"
    local warning =
      "Traces of removed rows remain in lm.db until a later run can scrub it: another process is still using it"
    assert.equal(warning, hub.notes[#hub.notes])
    assert.equal(SECRET, rows:list()[1].note)
    hub:run "open"
    assert.equal("\n", holders(dir))
  end)
end)

describe("a hub whose store is removed and built anew", function()
  it("reads and writes the new one", function()
    local dir <close> = scratch(FILES)
    dir:ok "lm build a.lua"
    local hub <close> = hubs.open(dir:path "lm.db")
    hub:build(hubs.feed("early", { "id" }, { { id = 1 } }))
    dir:ok "rm lm.db*; lm build b.lua"
    hub:build(hubs.feed("late", { "id" }, { { id = 1 } }))
    assert.equal("b late\n", dir:ok(NAMES))
    dir:ok "rm lm.db*; lm build a.lua"
    assert.same({ { id = "1" } }, hub:get "a")
  end)
end)

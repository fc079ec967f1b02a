local page = require "spec.support.page"
local scratch = require "spec.support.scratch"

local function read(path)
  local file <close> = assert(io.open(path))
  return file:read "a"
end

describe("the examples in the docs", function()
  local pages <close> = assert(io.popen "find README.md docs examples -name '*.md' | sort")
  for path in pages:lines() do
    it(path .. " print what the page shows", function()
      local dir <close> = scratch()
      local folder = path:match "^examples/[^/]+"
      if folder then
        dir:ok(('cp -R "$ROOT"/%s/. . && rm -f lm.db*'):format(folder))
      end
      local fault = page.fault(read(path), dir)
      assert(not fault, ("%s, %s"):format(path, fault))
    end)
  end
end)

describe("docs/reference.md", function()
  it("is what the definitions say", function()
    assert(read "docs/reference.md" == require "spec.support.reference"(), "the page is stale; run make reference")
  end)
end)

describe("running a page", function()
  local function fault(console)
    local dir <close> = scratch()
    return page.fault("```text title=in/a.txt\none\n50% two\nthree\n```\n\n```console\n" .. console .. "\n```\n", dir)
  end

  it("writes the files, and takes ellipses for lines and for text", function()
    assert.is_nil(fault "$ cat in/a.txt\n...\n50% t...\n...\nthree\n$ echo a \\\n  b\na b")
  end)

  it("reports the first command that prints something else", function()
    assert.equal(
      "line 9: $ head -1 in/a.txt\nThe page shows:\nuno\nIt printed, with status 0:\none\n",
      fault "$ true\n$ head -1 in/a.txt\nuno"
    )
  end)

  it("notices missing and extra lines", function()
    assert.is_string(fault "$ cat in/a.txt\none")
    assert.is_string(fault "$ echo one\none\ntwo")
  end)

  it("lets no ellipsis hide a refusal or a crash", function()
    assert.is_string(fault "$ echo 'Error 400: no' >&2; exit 1\n...")
    assert.is_string(fault "$ exit 139\n...")
    assert.is_nil(fault "$ echo 'Error 400: no' >&2; exit 1\nError 400: ...")
  end)
end)

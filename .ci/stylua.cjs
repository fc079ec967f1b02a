// A command for StyLua's npm library, the packaged build that reads Lua 5.4.
// usage: node stylua.cjs --write|--check FILE...
const fs = require("node:fs");
const stylua = require("@johnnymorganz/stylua");

function formatted(code) {
  const config = Object.assign(stylua.Config.new(), {
    syntax: stylua.LuaVersion.Lua54,
    column_width: 120,
    indent_type: stylua.IndentType.Spaces,
    indent_width: 2,
    call_parentheses: stylua.CallParenType.Input,
  });
  return stylua.formatCode(code, config, undefined, stylua.OutputVerification.None);
}

const [mode, ...files] = process.argv.slice(2);
for (const file of files) {
  try {
    const code = fs.readFileSync(file, "utf8");
    const wanted = formatted(code);
    if (wanted === code) continue;
    if (mode === "--check") throw "is not formatted; run make format";
    fs.writeFileSync(file, wanted);
  } catch (reason) {
    console.error(`${file}: ${reason}`);
    process.exitCode = 1;
  }
}

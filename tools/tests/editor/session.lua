-- Writes an addon for the progs.dat in the current folder, through Neovim's own client.

local PATIENCE = 120000

local function await(what, condition)
  assert(vim.wait(PATIENCE, condition, 10), "no " .. what .. ": " .. vim.inspect(vim.diagnostic.get()))
end

local function equal(found, wanted)
  assert(vim.deep_equal(found, wanted), vim.inspect(found) .. " is not " .. vim.inspect(wanted))
end

local function contains(found, wanted)
  assert(found:find(wanted, 1, true), found .. " lacks " .. wanted)
end

local function set_line(number, text)
  vim.api.nvim_buf_set_lines(0, number - 1, number, true, { text })
end

-- Puts the cursor just after some text.
local function move_past(text)
  assert(vim.fn.search("\\V" .. text .. "\\zs", "w") > 0, "the buffer lacks " .. text)
end

local function ask(method, more)
  local params = vim.tbl_extend("error", vim.lsp.util.make_position_params(0, "utf-16"), more or {})
  local client = vim.lsp.get_clients({ bufnr = 0 })[1]
  local response = assert(client:request_sync("textDocument/" .. method, params, PATIENCE, 0))
  assert(not response.err, vim.inspect(response.err))
  return response.result
end

-- Waits for the buffer's one diagnostic to say something, and gives the text that it marks.
local function marked_by(words)
  await(words, function()
    local all = vim.diagnostic.get(0)
    return #all == 1 and all[1].message:find(words, 1, true) ~= nil
  end)
  local it = vim.diagnostic.get(0)[1]
  return vim.api.nvim_buf_get_text(0, it.lnum, it.col, it.end_lnum, it.end_col, {})[1]
end

-- This file is in Latin-1, and stays closed until a rename reaches it.
vim.fn.writefile({ "// How often they were hit.", "/* d\233j\224 */ .float hits;" }, "count.qh")
vim.fn.writefile({
  '#include "multiprogs.qh"',
  '#include "count.qh"',
  "var void(entity, entity, entity, float) old;",
  "void hurt(entity victim, entity inflictor, entity attacker, float damage) {",
  '    dprint("🙂 é"); victim.hit += 1;',
  "    old(victim, inflictor, attacker, damage);",
  "}",
  'void init() { old = hookfunction("T_Damag", hurt); }',
}, "hits.qc")
vim.cmd.edit("hits.qc")

-- The compiler's diagnostics, and then those of `check`, in text that is never saved.
equal(marked_by("no field is called `hit`"), "hit")
move_past("victim.hit")
equal(ask("completion").items[1].label, "hits")
set_line(5, '    dprint("🙂 é"); victim.hits += 1;')
equal(marked_by("did you mean T_Damage"), "T_Damag")
move_past("T_Damag")
local offer = ask("completion").items[1]
equal(offer.label, "T_Damage")
assert(offer.detail:find("^void%(entity %w+, entity %w+, entity %w+, float %w+%) T_Damage$"), offer.detail)
vim.lsp.util.apply_text_edits({ offer.textEdit }, vim.api.nvim_get_current_buf(), "utf-16")
await("clean buffer", function() return #vim.diagnostic.get(0) == 0 end)

set_line(8, 'void odd(vector v) {} void init() { old = hookfunction("T_Damage", odd); }')
equal(marked_by("has the parameters (vector)"), "T_Damage")
set_line(8, "void init() { spawn(); }")
equal(marked_by("use initents"), "void init() { spawn(); }")
set_line(8, 'void init() { old = hookfunction("T_Damage", hurt); }')
await("clean buffer", function() return #vim.diagnostic.get(0) == 0 end)

move_past('hookfunction("T_Dam')
contains(ask("hover").contents.value, offer.detail)
move_past("old(victim, inflictor, ")
equal(ask("signatureHelp").activeParameter, 2)
move_past("victim.hit")
contains(ask("hover").contents.value, "How often they were hit.")
equal(#ask("references", { context = { includeDeclaration = true } }), 2)

vim.lsp.util.apply_workspace_edit(ask("rename", { newName = "blows" }), "utf-16")
vim.cmd("silent wall")
equal(vim.fn.readfile("count.qh")[2], "/* d\233j\224 */ .float blows;")
equal(vim.fn.readfile("hits.qc")[5], '    dprint("🙂 é"); victim.blows += 1;')

-- A stray byte reaches the server as it is.
set_line(5, "    /* \233 */ absent = 1;")
await("error", function() return #vim.diagnostic.get(0) == 1 end)

move_past("hookfunc")
vim.lsp.util.show_document(ask("definition")[1], "utf-16")
equal(vim.fn.expand("<cword>"), "hookfunction")

local status
local client = vim.lsp.get_clients()[1]
table.insert(client._on_exit_cbs, function(code) status = code end)
client:stop()
await("exit", function() return status ~= nil end)
equal(status, 0)

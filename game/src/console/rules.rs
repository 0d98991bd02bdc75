//! What QuakeC may do with mvdsv's commands and cvars. The built-in server follows the same
//! rules, so that a mod that works there works on mvdsv.

use super::Rules;

/// Where a game module keeps commands for the next map. They may be lines of a config.
pub const PENDING_CVAR: &str = "multiprogs_pending";

#[rustfmt::skip]
pub const RULES: Rules = Rules {
    commands: &[
        "addip", "cancel", "check_maps", "cmdlist", "cuff", "cvarlist", "devmap", "easyrecord",
        "echo", "floodprot", "floodprotmsg", "flush", "gamedir", "give", "god", "heartbeat", "kick",
        "listip", "localinfo", "map", "mod", "mute", "noclip", "penaltylist", "penaltyremove",
        "quit", "record", "removeip", "restart", "say", "serverinfo", "status", "stop",
        "sv_democancel", "sv_demoeasyrecord", "sv_demolist", "sv_demorecord", "sv_demostop",
        "sv_gamedir", "sv_lastscores", "user", "vip_addip", "vip_listip", "vip_removeip",
        "vip_writeip", "writeip",
    ],
    owners_cvars: &[
        "allow_download*", "download_map_url", "extralogname", "filterban", "fs_*", "qtv_*",
        "sv_broadcast_*", "sv_crypt_rcon", "sv_csqc_progname", "sv_demo*", "sv_forcenqprogs",
        "sv_hashpasswords", "sv_loadentfiles_dir", "sv_log*", "sv_maxlogsize", "sv_maxuploadsize",
        "sv_mod_msg_file", "sv_on*", "sv_pr2*", "sv_prog*", "sv_rconlim", "sv_serverip",
        "sv_timestamplen", "sv_www_*", "sys_extrasleep", "sys_nostdout", "sys_restart_on_error",
        "sys_select_timeout", "sys_simulation", "vm_*",
    ],
    secrets: &[PENDING_CVAR, "qtv_password", "rcon_password", "sv_www_authkey", "sys_command_line"],
};

/// The commands that reach files, programs, accounts or other hosts. `if` runs any command.
#[rustfmt::skip]
pub const OWNERS_COMMANDS: &[&str] = &[
    "acc_block", "acc_create", "acc_list", "acc_remove", "acc_unblock", "chmod", "fraglogfile",
    "if", "load", "localcommand", "logerrors", "logfile", "logplayers", "logrcon", "logtelnet",
    "ls", "master_rcon_password", "modfraglogfile", "nslookup", "qtv_close", "rm", "rmdir", "save",
    "script", "setmaster", "snap", "snapall", "sv_demoembedinfo", "sv_demoinfoadd",
    "sv_demoinforemove", "sv_demonumremove", "sv_demoremove", "sv_usercmdtrace", "sv_web_*",
    "svadmin", "updatebroadcasts",
];

/// The commands whose arguments become parts of paths.
pub const TAKE_FILES: &[&str] =
    &["devmap", "easyrecord", "map", "record", "sv_demoeasyrecord", "sv_demorecord"];

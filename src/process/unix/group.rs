//! A program and its children as one process group, which ends when the lab is done with it, or with the lab.

use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::LazyLock;

use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, WaitOptions, kill_process_group, waitid, waitpgid};

use super::strays::Ticket;

pub(super) struct Group {
    pub leader: Child,
    has_ended: bool,
    /// The ticket is held until the group has been ended.
    ticket: Option<Ticket>,
}

impl Group {
    pub fn start(mut command: Command) -> io::Result<Self> {
        // The watchdog has to be there before the first ticket, or it would be taken for a stray.
        LazyLock::force(&WATCHDOG);
        let ticket = Ticket::take();
        let leader = command.process_group(0).spawn()?;
        tell_watchdog('+', &leader);
        Ok(Self { leader, has_ended: false, ticket })
    }

    /// Leaves the leader unreaped, so that no other group can get its number before `end` has used it.
    pub fn leader_has_exited(&self) -> bool {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        !matches!(waitid(WaitId::Pid(Pid::from_child(&self.leader)), options), Ok(None))
    }

    /// Kills every member and waits for them. Only the first call has a status to return.
    pub fn end(&mut self) -> Option<ExitStatus> {
        if std::mem::replace(&mut self.has_ended, true) {
            return None;
        }
        let _ticket = self.ticket.take();
        let group = Pid::from_child(&self.leader);
        // Either fails only if there is nobody left to kill. The second is for a leader that changed its group.
        let _ = kill_process_group(group, Signal::KILL);
        let _ = self.leader.kill();
        tell_watchdog('-', &self.leader);
        let status = self.leader.wait().ok();
        while waitpgid(group, WaitOptions::empty()).is_ok() {}
        status
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.end();
    }
}

/// Keeps a list of the live groups, and kills them when its stdin closes. That happens however the lab dies.
const WATCHDOG_SCRIPT: &str = r#"
trap '' HUP INT TERM
live=' '
while read -r change group; do
    case $change in
        +) live="$live$group " ;;
        -) live="${live%% $group *} ${live#* $group }" ;;
    esac
done
for group in $live; do kill -s KILL -- "-$group"; done
"#;

/// Without a shell there is no watchdog, and the lab still ends its children on every exit that it controls.
static WATCHDOG: LazyLock<Option<Child>> = LazyLock::new(|| {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", WATCHDOG_SCRIPT, "lab-watchdog"]).current_dir("/").process_group(0);
    shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()
});

fn tell_watchdog(change: char, leader: &Child) {
    if let Some(mut pipe) = WATCHDOG.as_ref().and_then(|watchdog| watchdog.stdin.as_ref()) {
        // The line goes out in one short write, so that lines from different threads do not mix.
        let _ = pipe.write_all(format!("{change} {}\n", leader.id()).as_bytes());
    }
}

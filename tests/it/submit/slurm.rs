//! A real Slurm of two nodes on the loopback interface, with its own MUNGE, ports and files.

use std::{
    fs::{self, File, Permissions},
    net::{IpAddr, TcpListener, ToSocketAddrs},
    os::unix::fs::PermissionsExt,
    path::PathBuf,
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use tempfile::TempDir;

use crate::support;

/// Far more than any step takes, even on a busy machine.
const PATIENCE: Duration = Duration::from_secs(240);

pub struct Slurm {
    folder: TempDir,
    daemons: Vec<Child>,
}

/// Slurm listens on the address of the machine's name, so that must be a loopback one.
fn loopback(host: &str) -> Result<IpAddr, String> {
    let addresses = (host, 0).to_socket_addrs().into_iter().flatten().map(|address| address.ip());
    let first = addresses.into_iter().find(IpAddr::is_ipv4).filter(IpAddr::is_loopback);
    first.ok_or_else(|| format!("{host} does not name one"))
}

impl Slurm {
    /// Two idle nodes, `1` and `2`, of two cores each.
    pub fn start() -> Option<Self> {
        let [munged, slurmctld, slurmd] = ["munged", "slurmctld", "slurmd"].map(support::program);
        let (munged, slurmctld, slurmd) = (munged?, slurmctld?, slurmd?);
        let host = rustix::system::uname().nodename().to_str().unwrap().to_owned();
        let address = support::require("a loopback address for this machine", loopback(&host))?;
        let host = host.split('.').next().unwrap();
        let user = Command::new("id").arg("-un").output().unwrap().stdout;
        let user = String::from_utf8(user).unwrap().trim().to_owned();

        let mut slurm = Self { folder: TempDir::new().unwrap(), daemons: Vec::new() };
        let here = slurm.folder.path().display().to_string();
        let listeners = [(); 3].map(|()| TcpListener::bind((address, 0)).unwrap());
        let [controller, one, two] = listeners.map(|listener| listener.local_addr().unwrap().port());
        let settings = format!(
            "ClusterName=offsmith
            SlurmctldHost={host}({address})
            SlurmctldPort={controller}
            SlurmUser={user}
            SlurmdUser={user}
            AuthInfo=socket={here}/munge.socket,cred_expire=5
            StateSaveLocation={here}/state
            SlurmdSpoolDir={here}/spool-%n
            SlurmctldPidFile={here}/slurmctld.pid
            SlurmdPidFile={here}/slurmd-%n.pid
            MailProg=/bin/true
            ProctrackType=proctrack/linuxproc
            TaskPlugin=task/none
            SelectType=select/cons_tres
            SelectTypeParameters=CR_CPU
            SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
            SlurmdParameters=config_overrides
            CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
            ReturnToService=2
            NodeName=1 NodeHostname={host} NodeAddr={address} Port={one} CPUs=2
            NodeName=2 NodeHostname={host} NodeAddr={address} Port={two} CPUs=2
            PartitionName=test Nodes=ALL State=UP MaxTime=60\n"
        );
        fs::write(slurm.configuration(), settings).unwrap();
        let key = slurm.folder.path().join("munge.key");
        fs::write(&key, rand::random::<[u8; 32]>()).unwrap();
        fs::set_permissions(&key, Permissions::from_mode(0o600)).unwrap();

        let files = [("socket", "socket"), ("key-file", "key"), ("pid-file", "pid"), ("seed-file", "seed")];
        let files = files.map(|(option, name)| format!("--{option}={here}/munge.{name}"));
        // Without --force it wants a socket that every user can reach.
        slurm.spawn("munged", Command::new(munged).args(["--foreground", "--force"]).args(files));
        slurm.wait_for("MUNGE", || slurm.folder.path().join("munge.socket").exists());
        slurm.spawn("slurmctld", Command::new(slurmctld).arg("-D"));
        for node in ["1", "2"] {
            slurm.spawn(&format!("slurmd-{node}"), Command::new(&slurmd).args(["-D", "-N", node]));
        }
        slurm
            .wait_for("two idle nodes", || slurm.ask("sinfo -h -N -o %t").as_deref() == Some("idle\nidle\n"));
        Some(slurm)
    }

    /// The value of `SLURM_CONF`, without which Slurm's commands look for a controller elsewhere.
    pub fn configuration(&self) -> PathBuf {
        self.folder.path().join("slurm.conf")
    }

    fn spawn(&mut self, name: &str, command: &mut Command) {
        let log = File::create(self.folder.path().join(format!("{name}.log"))).unwrap();
        command.env("SLURM_CONF", self.configuration()).current_dir(self.folder.path());
        self.daemons.push(command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(log).spawn().unwrap());
    }

    /// What one of Slurm's commands prints, if it succeeds.
    pub fn ask(&self, line: &str) -> Option<String> {
        let words: Vec<_> = line.split(' ').collect();
        let output =
            Command::new(words[0]).args(&words[1..]).env("SLURM_CONF", self.configuration()).output();
        let output = output.ok().filter(|output| output.status.success())?;
        String::from_utf8(output.stdout).ok()
    }

    /// Takes a node away, and spares the controller the minutes that it would take to notice.
    pub fn lose(&mut self, node: usize) {
        // MUNGE and the controller come first.
        self.daemons[node + 1].kill().unwrap();
        self.ask(&format!("scontrol update nodename={node} state=down reason=lost")).unwrap();
    }

    pub fn is_empty(&self) -> bool {
        self.ask("squeue -h").is_some_and(|jobs| jobs.is_empty())
    }

    pub fn wait_for(&self, what: &str, condition: impl Fn() -> bool) {
        let start = Instant::now();
        while !condition() {
            assert!(start.elapsed() < PATIENCE, "waited in vain for {what}: {:?}", self.ask("squeue"));
            thread::sleep(Duration::from_millis(200));
        }
    }
}

impl Drop for Slurm {
    fn drop(&mut self) {
        if thread::panicking() {
            let files =
                fs::read_dir(self.folder.path()).into_iter().flatten().flatten().map(|file| file.path());
            for log in files.filter(|file| file.extension().is_some_and(|extension| extension == "log")) {
                eprintln!("{}:\n{}", log.display(), fs::read_to_string(&log).unwrap_or_default());
            }
            // Jobs would outlive the daemons.
            if self.ask("scancel --partition=test").is_some() {
                support::wait_until(|| self.is_empty());
            }
        }
        for daemon in self.daemons.iter_mut().rev() {
            let _ = daemon.kill().and_then(|()| daemon.wait());
        }
    }
}

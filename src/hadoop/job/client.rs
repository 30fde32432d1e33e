//! The JVM that does everything on Hadoop for one call of `wc-hadoop`.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::Instant;

use anyhow::{Context, Result, anyhow, ensure};
use bstr::io::BufReadExt;

use super::explain;
use super::outage::Outage;
use super::plan::QUICK_START;
use super::{Hadoop, Request};
use crate::hadoop::channel::{Channel, Message, text};
use crate::hadoop::file_range::FileRange;
use crate::input::{Content, RangeReader, Source};
use crate::threads::lock;

/// So many lines of Hadoop's log are kept to explain a failure.
const LOG_LINES: usize = 2000;

/// The program was ended by a signal.
#[derive(Debug)]
pub struct Interrupted;

impl Interrupted {
    /// A shell reports Ctrl-C with this status.
    pub const STATUS: u8 = 130;
}

impl std::fmt::Display for Interrupted {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("interrupted")
    }
}

/// The threads that watch the JVM share this.
#[derive(Default)]
struct Link {
    /// Closing it ends the JVM, and its job.
    stdin: Mutex<Option<ChildStdin>>,
    log: Mutex<VecDeque<String>>,
    is_interrupted: AtomicBool,
    has_job: AtomicBool,
    is_tidy: AtomicBool,
    outage: Mutex<Outage>,
    unreachable: Mutex<Option<String>>,
}

struct Requests(Arc<Link>);

impl Write for Requests {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = lock(&self.0.stdin)
            .as_mut()
            .and_then(|stdin| stdin.write(bytes).ok());
        written.ok_or(io::ErrorKind::UnexpectedEof.into())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub struct Client {
    channel: Arc<Channel>,
    link: Arc<Link>,
    jvm: Child,
    log_reader: Mutex<Option<JoinHandle<()>>>,
}

impl Client {
    pub fn start(hadoop: &Hadoop, request: &Request) -> Result<Self> {
        let adaptor = &request.adaptor;
        let mut command = Command::new(&hadoop.program);
        command
            .args(["jar", adaptor, "wordcount.Launcher", adaptor])
            .arg(&hadoop.streaming_jar);
        // Java reads paths in the locale's encoding.
        command
            .env("LC_ALL", "C.UTF-8")
            .env("HADOOP_ROOT_LOGGER", "INFO,console");
        if request.input_format().is_none() {
            // The user's own flags win.
            let own = std::env::var("HADOOP_CLIENT_OPTS").unwrap_or_default();
            // The local runner's large buffers otherwise cost a page fault for every 4 KiB.
            let pages = if cfg!(target_os = "linux") {
                "-XX:+UseTransparentHugePages"
            } else {
                ""
            };
            command.env("HADOOP_CLIENT_OPTS", format!("{QUICK_START} {pages} {own}"));
        }
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut jvm = command
            .spawn()
            .with_context(|| hadoop.program.display().to_string())?;
        let (stdout, stderr) = jvm
            .stdout
            .take()
            .zip(jvm.stderr.take())
            .context("no pipes to Hadoop")?;
        let link = Arc::new(Link {
            stdin: jvm.stdin.take().into(),
            ..Link::default()
        });

        let (for_log, for_signal) = (link.clone(), link.clone());
        let log_reader = thread::spawn(move || for_log.watch(BufReader::new(stderr)));
        // Under `nohup`, there is a handler already, which is as good.
        let _ = ctrlc::set_handler(move || {
            if for_signal.is_tidy.load(SeqCst) {
                std::process::exit(Interrupted::STATUS.into());
            }
            for_signal.is_interrupted.store(true, SeqCst);
            lock(&for_signal.stdin).take();
        });
        let mut replies = BufReader::new(stdout);
        replies.for_byte_line(|line| Ok(line != b"wordcount.Client"))?;
        let channel = Channel::new(replies, Requests(link.clone())).into();
        Ok(Self {
            channel,
            link,
            jvm,
            log_reader: Some(log_reader).into(),
        })
    }

    pub fn ask(&self, request: &[&str]) -> Result<Vec<String>> {
        Ok(self
            .ask_bytes(request)?
            .iter()
            .map(|field| text(field))
            .collect())
    }

    pub fn source(&self, file: FileRange) -> Source {
        file.into_source(&self.channel)
    }

    /// Returns the file's first bytes, if it can be read.
    pub fn head(&self, file: &FileRange, len: usize) -> Option<Vec<u8>> {
        let Content::Seekable(file) = (self.source(file.clone()).open)().ok()? else {
            return None;
        };
        let mut head = Vec::new();
        RangeReader::new(&file, 0..len as u64)
            .read_to_end(&mut head)
            .ok()?;
        Some(head)
    }

    /// Returns the job's id.
    pub fn submit(&self, arguments: &[String]) -> Result<String> {
        let request: Vec<_> = ["submit"]
            .into_iter()
            .chain(arguments.iter().map(|a| &**a))
            .collect();
        let id = self.ask(&request)?.concat();
        self.link.has_job.store(true, SeqCst);
        Ok(id)
    }

    pub fn log(&self) -> Vec<String> {
        lock(&self.link.log).iter().cloned().collect()
    }

    /// From now on there is no job to end and nothing to remove, so a signal ends the program.
    pub fn allow_exit(&self) -> Result<()> {
        self.link.is_tidy.store(true, SeqCst);
        ensure!(!self.is_interrupted(), Interrupted);
        Ok(())
    }

    fn is_interrupted(&self) -> bool {
        self.link.is_interrupted.load(SeqCst)
    }

    fn ask_bytes(&self, request: &[&str]) -> Result<Message> {
        let request: Vec<_> = request.iter().map(|field| field.as_bytes()).collect();
        let reply = self.channel.ask(&request);
        *lock(&self.link.outage) = Outage::default();
        reply.map_err(|error| {
            if error.kind() != io::ErrorKind::UnexpectedEof {
                return anyhow!(explain::first_line(&error.to_string()).to_owned());
            }
            self.end();
            match lock(&self.link.unreachable).take() {
                _ if self.is_interrupted() => anyhow!(Interrupted),
                Some(line) => anyhow!("cannot reach Hadoop; is it running? ({line})"),
                None => anyhow!("Hadoop has stopped: {}", explain::last_words(&self.log())),
            }
        })
    }

    /// Returns once the log is complete.
    fn end(&self) {
        lock(&self.link.stdin).take();
        lock(&self.log_reader).take().map(JoinHandle::join);
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.end();
        let _ = self.jvm.wait();
    }
}

impl Link {
    fn watch(&self, log: impl BufRead) {
        for line in log
            .split(b'\n')
            .map_while(Result::ok)
            .map(|line| text(&line))
        {
            if let Some(attempt) =
                explain::failed_connection(&line).filter(|_| !self.has_job.load(SeqCst))
                && lock(&self.outage).is_hopeless_after_failure(Instant::now())
            {
                *lock(&self.unreachable) = Some(attempt.into());
                lock(&self.stdin).take();
            }
            let mut log = lock(&self.log);
            if log.len() == LOG_LINES {
                log.pop_front();
            }
            log.push_back(line);
        }
    }
}

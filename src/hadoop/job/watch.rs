//! Follows a job until it ends.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::Client;

/// A job that has not started after this long is waiting for room, and YARN is asked why this often.
const QUEUE_PATIENCE: Duration = Duration::from_secs(10);

/// Returns the job's last state, and what Hadoop has to say about it.
pub fn until_end(client: &Client, is_local: bool, say: fn(&str)) -> Result<(String, String)> {
    let (start, mut shown) = (Instant::now(), String::new());
    let (mut asked_why, mut reason) = (start, String::new());
    loop {
        let mut is_queued = !is_local;
        let status = match client.ask(&["status"]) {
            Err(error) if is_local => return Err(error),
            status => status.ok(),
        };
        match status.as_deref() {
            Some([state, map, reduce, _]) if state == "RUNNING" || state == "PREP" => {
                is_queued &= state == "PREP";
                let percent = |share: &str| (share.parse().unwrap_or(0.0) * 100.0) as u32;
                let progress = format!("map {}% reduce {}%", percent(map), percent(reduce));
                if is_queued && asked_why.elapsed() > QUEUE_PATIENCE {
                    asked_why = Instant::now();
                    if let Some(why) = why_queued(client).filter(|why| *why != reason) {
                        reason = why;
                        say(&reason);
                    }
                } else if !is_queued && progress != shown && start.elapsed().as_secs() > 2 {
                    shown = progress;
                    say(&shown);
                }
            }
            Some([state, _, _, report]) if is_local || state == "SUCCEEDED" => {
                return Ok((state.clone(), report.clone()));
            }
            // An application master that has died, or been refused, leaves its reasons with YARN.
            status => {
                if let [state, reasons, ..] = &client.ask(&["application"])?[..]
                    && state != "UNDEFINED"
                {
                    let report = status.and_then(<[_]>::last).map_or("", |report| report);
                    return Ok((state.clone(), format!("{reasons}\n{report}")));
                }
            }
        }
        std::thread::sleep(pause(start.elapsed(), is_queued));
    }
}

fn why_queued(client: &Client) -> Option<String> {
    let [_, reasons, state, url] =
        <[String; 4]>::try_from(client.ask(&["application"]).ok()?).ok()?;
    // The reason comes after the time at which it was given.
    let reason = reasons
        .split_once("] ")
        .map_or(&*reasons, |(_, reason)| reason)
        .trim();
    (state == "ACCEPTED").then(|| format!("the job waits in YARN's queue: {reason} (see {url})"))
}

/// Adds a few percent to a job's time. It stays well below the five seconds for which an application
/// master waits to tell its end. A queued job is asked about at the ResourceManager, which all share.
fn pause(elapsed: Duration, is_queued: bool) -> Duration {
    if is_queued {
        (elapsed / 8).clamp(Duration::from_millis(250), Duration::from_secs(2))
    } else {
        (elapsed / 50).clamp(Duration::from_millis(10), Duration::from_secs(1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_job_that_is_queued_for_a_minute_is_asked_about_some_fifty_times() {
        let later = |&now: &Duration| Some(now + pause(now, true));
        let times = std::iter::successors(Some(Duration::ZERO), later);
        assert!((30..60).contains(&times.take_while(|time| time.as_secs() < 60).count()));
    }
}

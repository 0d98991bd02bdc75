//! Opens a replay in a real browser, moves its scrubber and reads back what it shows.

use std::fs;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, ensure};
use multiprogs_harness::{find_program, private_port, run_tests, tests};
use serde_json::{Value, json};

const BROWSER: &str = "chromium";
const HOSTILE_NAME: &str = "</script><img src=x onerror=alert(1)><!--";

/// Appended to the page. It leaves what it saw on a line, for the browser to print.
const DRIVER: &str = "<script>
const texts = (selector) => [...document.querySelectorAll(selector)].map((node) => node.textContent);
function look(share) {
  const scrubber = document.querySelector('#scrubber');
  scrubber.value = scrubber.max * share;
  scrubber.dispatchEvent(new Event('input'));
  const { data } = pen.getImageData(0, 0, canvas.width, canvas.height);
  return {
    painted: data.filter((byte, at) => at % 4 == 3 && byte).length / (data.length / 4),
    picture: data.reduce((sum, byte) => (sum * 31 + byte) | 0),
    clock: texts('#clock')[0],
    names: texts('#score td:first-child'),
    frags: texts('#score td:nth-child(2)').map(Number),
    feed: texts('#feed span'),
  };
}
const seen = { start: look(0), middle: look(0.5), end: look(1), again: look(0.5), images: document.images.length };
document.body.append(`\\nseen ${JSON.stringify(seen).replace(/[<>]/g, (mark) => '\\\\u00' + mark.charCodeAt().toString(16))}\\n`);
</script>";

fn main() -> ExitCode {
    run_tests(BROWSER, tests![the_page_shows_the_match_and_keeps_names_as_text])
}

fn the_page_shows_the_match_and_keeps_names_as_text() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let page = folder.path().join("match.html");
    let mut run = Command::new(env!("CARGO_BIN_EXE_multiprogs"));
    run.args([
        "run",
        "--json",
        "--at",
        &format!("1:join \"{HOSTILE_NAME}\""),
        "--at",
        "5:as 5 kill",
    ]);
    let result: Value = serde_json::from_slice(&run.arg("--replay").arg(&page).output()?.stdout)?;
    fs::write(&page, fs::read_to_string(&page)? + DRIVER)?;

    private_port()?;
    let mut browser = Command::new(find_program(BROWSER)?);
    browser.args([
        "--headless",
        "--no-sandbox",
        "--disable-gpu",
        "--disable-background-networking",
    ]);
    browser.args(["--host-resolver-rules=MAP * ~NOTFOUND", "--window-size=1000,600", "--dump-dom"]);
    browser.arg(format!("--user-data-dir={}", folder.path().join("profile").display()));
    let output = browser.arg(format!("file://{}#t=0", page.display())).output()?;
    let dom = String::from_utf8_lossy(&output.stdout);
    let seen = dom.lines().find_map(|line| line.strip_prefix("seen ")).with_context(|| {
        format!("the page's scripts failed:\n{}", String::from_utf8_lossy(&output.stderr))
    })?;
    let seen: Value = serde_json::from_str(seen)?;
    let (start, middle, end) = (&seen["start"], &seen["middle"], &seen["end"]);

    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let column =
        |key: &str| list(&result["players"]).iter().map(|it| it[key].clone()).collect::<Value>();
    let kills = list(&result["events"]).iter().filter(|event| event["type"] == "kill").count();
    assert_eq!((&end["names"], &end["frags"]), (&column("name"), &column("frags")));
    assert_eq!((list(&start["feed"]).len(), list(&end["feed"]).len()), (0, kills));
    assert_eq!((&middle["clock"], &seen["images"]), (&json!("0:30 / 1:00"), &json!(0)));
    assert!(list(&end["names"]).contains(&json!(HOSTILE_NAME)));
    assert!(end["feed"].to_string().contains(HOSTILE_NAME));
    ensure!(start["painted"].as_f64() > Some(0.2), "the map is not drawn: {start}");
    assert_ne!(middle["picture"], end["picture"]);
    assert_eq!(*middle, seen["again"]);
    Ok(())
}

//! Headless Chromium, driven through the DevTools protocol on a pipe.

use std::{
    io::{BufRead, BufReader, Write},
    path::Path,
    process::{Child, ChildStdout, Command, Stdio},
};

use serde_json::{Value, json};

use crate::support::{self, Site};

/// A browser with one tab.
pub struct Browser {
    child: Child,
    replies: BufReader<ChildStdout>,
    session: Value,
    /// The addresses of all that the tab has asked for.
    pub requests: Vec<String>,
}

impl Browser {
    /// One whose profile and downloads are in `site`.
    pub fn start(site: &Site) -> Option<Self> {
        let quiet = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
            --disable-component-update --disable-sync --remote-debugging-pipe";
        let mut child = Command::new("sh")
            .args(["-c", r#"exec timeout 600 "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1"#, "sh"])
            .arg(support::program("chromium")?)
            .args(quiet.split_whitespace())
            // Chromium does not start as root with its sandbox.
            .args(rustix::process::geteuid().is_root().then_some("--no-sandbox"))
            .arg(format!("--user-data-dir={}", site.path().join("profile").display()))
            .arg("about:blank")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let replies = BufReader::new(child.stdout.take().unwrap());
        let mut browser = Self { child, replies, session: Value::Null, requests: Vec::new() };
        browser.call(
            "Browser.grantPermissions",
            json!({"permissions": ["clipboardReadWrite", "clipboardSanitizedWrite"]}),
        );
        browser.call(
            "Browser.setDownloadBehavior",
            json!({"behavior": "allow", "downloadPath": site.path().join("saved")}),
        );
        let tab = browser.call("Target.createTarget", json!({"url": "about:blank"}))["targetId"].take();
        browser.session =
            browser.call("Target.attachToTarget", json!({"targetId": tab, "flatten": true}))["sessionId"]
                .take();
        browser.call("Network.enable", json!({}));
        browser.call("Emulation.setFocusEmulationEnabled", json!({"enabled": true}));
        browser.resize(1280);
        Some(browser)
    }

    /// The result of a command, or `null` if it failed.
    pub fn call(&mut self, method: &str, params: Value) -> Value {
        let mut message = json!({"id": 1, "method": method, "params": params});
        if !self.session.is_null() {
            message["sessionId"] = self.session.clone();
        }
        write!(self.child.stdin.as_ref().unwrap(), "{message}\0").unwrap();
        loop {
            let mut bytes = Vec::new();
            assert!(self.replies.read_until(0, &mut bytes).unwrap() > 0, "the browser has ended");
            let mut reply: Value = serde_json::from_slice(&bytes[..bytes.len() - 1]).unwrap();
            if reply["id"] == 1 {
                return reply["result"].take();
            }
            self.requests.extend(reply["params"]["request"]["url"].as_str().map(str::to_owned));
        }
    }

    /// The value of an expression, which may use `all(selector)` and `shown(selector)`.
    pub fn value(&mut self, expression: &str) -> Value {
        let expression = format!(
            "(async () => {{ const all = (selector) => [...document.querySelectorAll(selector)];
            const shown = (selector) => all(selector).filter((e) => e.checkVisibility()).map((e) => e.textContent);
            return {expression}; }})().catch(String)"
        );
        let params = json!({"expression": expression, "awaitPromise": true, "returnByValue": true});
        self.call("Runtime.evaluate", params)["result"]["value"].take()
    }

    /// Fails unless an expression comes to have this value.
    #[track_caller]
    pub fn expect(&mut self, expression: &str, wanted: Value) {
        let browser = std::cell::RefCell::new(&mut *self);
        support::wait_until(|| browser.borrow_mut().value(expression) == wanted);
        assert_eq!(self.value(expression), wanted, "{expression}");
    }

    /// Loads a page, whose path may end in a fragment.
    pub fn open(&mut self, page: &Path) {
        let url = format!("file://{}", page.display());
        self.call("Page.navigate", json!({"url": url}));
        self.expect("[location.href, document.readyState]", json!([url, "complete"]));
    }

    pub fn resize(&mut self, width: u32) {
        let size = json!({"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", size);
    }

    /// Presses a key for each character; a line end is Enter.
    pub fn press(&mut self, keys: &str) {
        for key in keys.chars() {
            let (name, text, code) =
                if key == '\n' { ("Enter".into(), '\r', 13) } else { (key.to_string(), key, 0) };
            for kind in ["keyDown", "keyUp"] {
                let event = json!({"type": kind, "key": name, "text": text, "windowsVirtualKeyCode": code});
                self.call("Input.dispatchKeyEvent", event);
            }
        }
    }

    /// Clicks the first element that a selector finds, with the mouse.
    pub fn click(&mut self, selector: &str) {
        let place = self.value(&format!(
            "((e) => (e.scrollIntoView({{block: 'center'}}), e.getClientRects()[0].toJSON()))(all({})[0])",
            json!(selector)
        ));
        let [x, y] = ["x", "y"]
            .map(|side| place[side].as_f64().unwrap_or_else(|| panic!("{selector}: {place}")) + 4.0);
        for kind in ["mousePressed", "mouseReleased"] {
            self.call(
                "Input.dispatchMouseEvent",
                json!({"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1}),
            );
        }
    }

    /// Makes a choice in a menu.
    pub fn choose(&mut self, menu: &str, choice: &str) {
        let field = format!("document.forms[0].elements.{menu}");
        self.value(&format!(
            "({field}.value = {}, {field}.dispatchEvent(new Event('input', {{bubbles: true}})))",
            json!(choice)
        ));
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // It ends when its pipe is closed.
        drop(self.child.stdin.take());
        let _ = std::io::copy(&mut self.replies, &mut std::io::sink());
        let _ = self.child.wait();
    }
}

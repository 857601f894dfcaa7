//! The versions of macOS and of the client.

use std::path::Path;
use std::sync::OnceLock;
use std::time::Duration;

use objc2::rc::autoreleasepool;
use objc2_app_kit::NSRunningApplication;
use objc2_foundation::NSString;

use crate::desktop::Client;
use crate::system::process;

const UNKNOWN: &str = "unknown";

/// A tool is asked, because macOS tells a program built with an older SDK an older version.
pub fn macos() -> &'static str {
    static VERSION: OnceLock<String> = OnceLock::new();
    VERSION.get_or_init(|| match process::run_tool("/usr/bin/sw_vers", ["-productVersion"], Duration::from_secs(5)) {
        Ok(output) if output.status.success() => String::from_utf8_lossy(&output.stdout).trim().to_owned(),
        _ => UNKNOWN.to_owned(),
    })
}

pub fn client(client: &Client) -> String {
    let running = autoreleasepool(|_| {
        let copies =
            NSRunningApplication::runningApplicationsWithBundleIdentifier(&NSString::from_str(&client.bundle_id));
        copies.to_vec().iter().find_map(|copy| copy.bundleURL()?.path()).map(|path| path.to_string())
    });
    version_of(Path::new(&running.unwrap_or_else(|| format!("/Applications/{}.app", client.name))))
        .unwrap_or_else(|| UNKNOWN.to_owned())
}

fn version_of(bundle: &Path) -> Option<String> {
    let info = plist::Value::from_file(bundle.join("Contents/Info.plist")).ok()?;
    Some(info.as_dictionary()?.get("CFBundleShortVersionString")?.as_string()?.to_owned())
}

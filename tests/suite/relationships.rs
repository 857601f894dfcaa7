//! Only a human changes a relationship. The signatures here are made by the real `ssh-keygen`.

use std::process::Command;

use crate::bridge::{bridged, says};
use crate::home::Home;

const PROPOSING: &str = r#"agents.default = { kind = "command", command = ["echo", '{"action": "reply", "text": "好", "relationship": "close"}'] }"#;

fn keygen(home: &Home, arguments: &[&str]) {
    let output = Command::new("ssh-keygen").args(arguments).current_dir(home.path("")).output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

/// A home with a key of this type as its signer, and one open proposal from the agent.
fn with_proposal(key_type: &str) -> Home {
    let home = bridged(PROPOSING);
    keygen(&home, &["-q", "-t", key_type, "-N", "", "-f", "owner"]);
    home.write(
        "allowed_signers",
        format!("# mine\nowner namespaces=\"understudy\" {}", std::fs::read_to_string(home.path("owner.pub")).unwrap()),
    );
    says(&home, 1, "你是我最好的朋友");
    home.once();
    home
}

/// Gives the signature's path.
fn sign(home: &Home, proposal: &str, key: &str, namespace: &str) -> String {
    let name = format!("{proposal}-{key}-{namespace}");
    home.write(&name, home.run(&["proposals", "show", proposal]).stdout);
    keygen(home, &["-Y", "sign", "-n", namespace, "-f", key, &name]);
    home.path(&format!("{name}.sig")).display().to_string()
}

fn relationship(home: &Home) -> String {
    home.json(&["people", "lin"]).1[0]["relationship"].as_str().unwrap().to_owned()
}

#[test]
#[ignore = "needs ssh-keygen and python3"]
fn a_real_signature_applies_one_proposal_once() {
    for key_type in ["ed25519", "ecdsa", "rsa"] {
        let home = with_proposal(key_type);
        assert!(relationship(&home) == "friend" && home.status()["alerts"][0]["notice"] == "relationship-proposal");
        let signature = sign(&home, "1", "owner", "understudy");
        assert_eq!(
            (home.json(&["proposals", "apply", "1", &signature]).0, home.once(), relationship(&home)),
            (0, 0, "close".into()),
            "{key_type}"
        );
        assert!(home.complaint(&["proposals", "apply", "1", &signature]).contains("already applied"));
    }
}

#[test]
#[ignore = "needs ssh-keygen and python3"]
fn forged_replayed_and_misplaced_signatures_are_refused() {
    let home = with_proposal("ed25519");
    let refusal = |signature: &str| home.complaint(&["proposals", "apply", "1", signature]);
    keygen(&home, &["-q", "-t", "ed25519", "-N", "", "-f", "intruder"]);
    assert!(refusal(&sign(&home, "1", "intruder", "understudy")).contains("not allowed"));
    assert!(refusal(&sign(&home, "1", "owner", "git")).contains("another purpose"));
    assert!(refusal(home.path("owner.pub").to_str().unwrap()).contains("not a signature"));

    // The same key, signing the same change under the same number in another store.
    let other = with_proposal("ed25519");
    for name in ["owner", "owner.pub"] {
        std::fs::copy(home.path(name), other.path(name)).unwrap();
    }
    assert!(refusal(&sign(&other, "1", "owner", "understudy")).contains("not of this proposal"));

    let genuine = sign(&home, "1", "owner", "understudy");
    std::fs::rename(home.path("allowed_signers"), other.path("moved")).unwrap();
    std::os::unix::fs::symlink(other.path("moved"), home.path("allowed_signers")).unwrap();
    assert!(refusal(&genuine).contains("leads out of"));
    assert_eq!(relationship(&home), "friend");
}

#[test]
#[ignore = "needs ssh-keygen and python3"]
fn an_edit_of_the_config_binds_only_until_there_is_a_signer() {
    let home = bridged(PROPOSING);
    home.once();
    home.configure("\"friend\"", "\"colleague\"");
    assert_eq!((home.once(), relationship(&home)), (0, "colleague".into()));

    let home = with_proposal("ed25519");
    let signers = std::fs::read(home.path("allowed_signers")).unwrap();
    std::fs::remove_file(home.path("allowed_signers")).unwrap();
    home.configure("\"friend\"", "\"family\"");
    assert_eq!((home.once(), relationship(&home)), (0, "friend".into()));
    home.write("allowed_signers", signers);
    assert!(
        home.complaint(&["proposals", "apply", "2", &sign(&home, "1", "owner", "understudy")])
            .contains("not of this proposal")
    );
    home.json(&["proposals", "apply", "2", &sign(&home, "2", "owner", "understudy")]);
    assert_eq!((relationship(&home), home.json(&["proposals"]).1.len()), ("family".into(), 0));
}

#[test]
#[ignore = "needs ssh-keygen and python3"]
fn a_signed_relationship_survives_a_rename_a_merge_and_a_confirmed_change_of_handle() {
    let home = with_proposal("ed25519");
    home.json(&["proposals", "apply", "1", &sign(&home, "1", "owner", "understudy")]);
    let sam = "[[people]]\nid = \"sam\"\nbridges.files = \"sam\"\nrelationship = \"friend\"\n";
    home.write("config.toml", home.read("config.toml").replace("id = \"lin\"", "id = \"rain\"") + sam);
    assert_eq!((home.once(), &home.json(&["people", "rain"]).1[0]["relationship"]), (0, &"close".into()));
    home.configure(sam, "");
    home.configure("\"rain\"\nbridges.files = \"lin\"", "\"lin\"\nbridges.files = [\"sam\", \"lin\"]");
    assert_eq!((home.once(), relationship(&home)), (0, "close".into()));
    home.configure("[\"sam\", \"lin\"]", "\"new\"");
    assert_eq!((home.once(), relationship(&home)), (0, "friend".into()));
    home.json(&["people", "lin", "--same-as", "lin~1"]);
    assert_eq!((relationship(&home), home.json(&["proposals"]).1.len()), ("close".into(), 0));
}

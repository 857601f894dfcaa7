//! Voice messages, against a transcription server that answers from a script.

use std::process::Command;

use serde_json::json;
use understudy::internal::config::Config;
use understudy::internal::domain::media::Unopened;
use understudy::internal::system::runtime;

use crate::home::{BASE, Home};
use crate::server::{Server, http, serve};

/// 16-bit samples of one channel.
fn wav(rate: u32, samples: &[u8]) -> Vec<u8> {
    let (format, length) = ([16, 0x1_0001, rate, rate * 2, 0x10_0002].map(u32::to_le_bytes), samples.len() as u32);
    let (whole, data) = ((length + 36).to_le_bytes(), length.to_le_bytes());
    [&b"RIFF"[..], &whole, b"WAVEfmt ", format.as_flattened(), b"data", &data, samples].concat()
}

/// A sound that is not silence, and so goes to the server.
pub fn tone_wav(seconds: usize) -> Vec<u8> {
    wav(8000, &[[0x10; 16], [0xEF; 16]].concat().repeat(500 * seconds))
}

fn load(home: &Home, table: &str) -> anyhow::Result<Config> {
    Config::parse(format!("{BASE}[transcription]\n{table}").as_bytes(), &home.path(""))
}

fn table(server: &Server) -> String {
    format!("url = \"{}/v1\"\nmodel = \"small\"\n", server.url)
}

fn heard(text: &str) -> String {
    http("200 OK", json!({"text": text}))
}

/// Whatever comes of it, nothing is left in the scratch folder.
fn transcribe(home: &Home, table: &str, bytes: &[u8]) -> Result<String, Unopened> {
    let (source, scratch) = (home.path("Lin's message.bin"), tempfile::tempdir().unwrap());
    std::fs::write(&source, bytes).unwrap();
    let transcriber = load(home, table).unwrap().transcription.unwrap();
    let outcome = runtime::wait(transcriber.transcribe(&source, scratch.path()));
    assert_eq!(scratch.path().read_dir().unwrap().count(), 0);
    outcome
}

fn last_request(server: &Server) -> (String, String) {
    let (head, body) = server.requests.lock().unwrap().pop().unwrap();
    (head, body.as_str().unwrap().to_owned())
}

#[test]
fn the_server_gets_the_clip_its_fields_and_the_key_but_not_the_files_name() {
    let (home, server) = (Home::new(""), serve(vec![heard(" 周六\n有空吗 See you\n there.\n"), heard("好")]));
    home.write_private("key", "secret\n");
    let settings = table(&server) + "language = \"zh\"\nprompt = \"普通话\"\napi_key_file = \"key\"";
    assert_eq!(transcribe(&home, &settings, &tone_wav(1)).unwrap(), "周六有空吗 See you there.");
    let (head, body) = last_request(&server);
    assert!(head.starts_with("post /v1/audio/transcriptions ") && head.contains("authorization: bearer secret"));
    for (name, value) in [("model", "small"), ("language", "zh"), ("prompt", "普通话")] {
        assert!(body.contains(&format!("name=\"{name}\"\r\n\r\n{value}\r\n")), "{name}");
    }
    assert!(body.contains("name=\"file\"; filename=\"voice.wav\"") && !body.contains("Lin"));
    assert!(body.contains(&*String::from_utf8_lossy(&tone_wav(1))));

    transcribe(&home, &table(&server), &tone_wav(1)).unwrap();
    let (head, body) = last_request(&server);
    assert!(!head.contains("authorization") && !body.contains("language"));
}

#[test]
fn a_server_that_fails_or_hears_nothing_gives_no_transcript() {
    let home = Home::new("");
    for (response, cause) in [
        (http("500 Internal Server Error", json!({"text": "no"})), Unopened::ServerFailed),
        (http("200 OK", json!({"error": "failed to read audio data"})), Unopened::ServerFailed),
        (http("200 OK", "<html>"), Unopened::ServerFailed),
        (String::new(), Unopened::ServerFailed),
        (http("413 Payload Too Large", ""), Unopened::TooManyBytes),
        (heard(""), Unopened::NoSpeech),
        (heard(" [BLANK_AUDIO]\n"), Unopened::NoSpeech),
        (heard("(wind blowing) ♪ ……（音乐）"), Unopened::NoSpeech),
    ] {
        let timeout = if response.is_empty() { "timeout = \"300ms\"" } else { "" };
        assert_eq!(transcribe(&home, &(table(&serve(vec![response])) + timeout), &tone_wav(1)), Err(cause));
    }
    let server = serve(vec![http("307 Temporary Redirect\r\nlocation: /elsewhere", ""), heard("followed")]);
    assert_eq!(transcribe(&home, &table(&server), &tone_wav(1)), Err(Unopened::ServerFailed));
}

#[test]
fn what_is_too_long_or_no_sound_never_reaches_the_server() {
    let (home, server) = (Home::new(""), serve(vec![heard("asked")]));
    for (bytes, cause) in [
        (wav(100, &[0x10; 200 * 1802]), Unopened::TooManySeconds),
        (Vec::new(), Unopened::Missing),
        (b"#EXTM3U\nother.wav\n".to_vec(), Unopened::UnknownFormat),
        (b"\x89PNG\r\n\x1A\n".to_vec(), Unopened::UnknownFormat),
    ] {
        assert_eq!(transcribe(&home, &table(&server), &bytes), Err(cause));
    }
    assert!(server.bodies().is_empty());
}

fn converted(home: &Home, wav: &[u8], options: &str) -> Vec<u8> {
    std::fs::write(home.path("in.wav"), wav).unwrap();
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg.args(format!("-v error -y -i in.wav {options} out").split(' ')).current_dir(home.path(""));
    assert!(ffmpeg.status().unwrap().success());
    std::fs::read(home.path("out")).unwrap()
}

#[test]
#[ignore = "needs ffmpeg"]
fn each_format_goes_under_its_own_extension_or_is_converted() {
    let home = Home::new("");
    let made = |options| converted(&home, &tone_wav(1), options);
    // Frames of 12.2 kbit/s. Any bits are some sound.
    let mut random = fastrand::Rng::with_seed(1);
    let frames = (0..50 * 32).map(|place| if place % 32 == 0 { 0x3C } else { random.u8(..) });
    for (bytes, extension, mark) in [
        (made("-c:a libopus -f ogg"), "ogg", "OpusHead"),
        (made("-f ipod"), "m4a", "ftyp"),
        (made("-f mp3"), "mp3", "ID3"),
        (made("-f flac"), "flac", "fLaC"),
        (made("-f webm"), "webm", "A_OPUS"),
        (made("-ar 24000 -c:a libopus -f caf"), "wav", "WAVEfmt"),
        (made("-f adts"), "wav", "WAVEfmt"),
        (b"#!AMR\n".iter().copied().chain(frames).collect(), "wav", "WAVEfmt"),
    ] {
        let server = serve(vec![heard("hello")]);
        assert_eq!(transcribe(&home, &table(&server), &bytes).as_deref(), Ok("hello"), "{:?}", &bytes[..8]);
        let (_, body) = last_request(&server);
        assert!(body.contains(&format!("filename=\"voice.{extension}\"")) && body.contains(mark), "{extension}");
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn silence_damage_and_a_length_that_only_decoding_shows_never_reach_the_server() {
    let (home, server) = (Home::new(""), serve(vec![heard("Thanks for watching!")]));
    let hush = wav(8000, &[3, 0, 0xFD, 0xFF].repeat(8000));
    for (bytes, cause) in [
        (converted(&home, &hush, "-c:a libopus -f ogg"), Unopened::NoSpeech),
        (hush, Unopened::NoSpeech),
        (b"caff and then nothing of use".to_vec(), Unopened::Damaged),
        (b"OggS and then nothing of use".to_vec(), Unopened::Damaged),
        // A frame of AAC with a length of nothing, which the parser of headers would read for ever.
        (b"OggS\xFF\xF8\0\0\x01\0\0\0\0\xFF\xF8\0\0\0\0\0\x29\0\xFF\xF8\0\0".to_vec(), Unopened::Damaged),
        (converted(&home, &wav(1000, &vec![0x10; 2000 * 1900]), "-f caf"), Unopened::TooManySeconds),
    ] {
        assert_eq!(transcribe(&home, &table(&server), &bytes), Err(cause));
    }
    assert!(server.bodies().is_empty());
}

#[test]
fn a_remote_server_must_be_allowed() {
    let home = Home::new("");
    for (table, fault) in [
        ("model = \"m\"", "api.openai.com is not this machine; set `allow_remote = true`"),
        ("model = \"m\"\nurl = \"https://speech.example/v1\"", "speech.example is not this machine"),
        ("model = \"m\"\nurl = \"localhost:8178\"", "`url` must start with"),
        ("model = \"m\"\nallow_remote = true\nlanguage = \"Chinese\"", "`language` must be a code"),
        ("url = \"http://localhost:8178/v1\"", "model"),
    ] {
        let error = format!("{:#}", load(&home, table).unwrap_err());
        assert!(error.contains(fault), "{error}");
    }
    assert!(!load(&home, "model = \"m\"\nallow_remote = true").unwrap().transcription.unwrap().is_local());
}

#[test]
fn doctor_tries_the_server_and_quotes_none_of_its_words() {
    let server = serve(vec![heard(""), http("401 Unauthorized", json!({"error": "wrong key sk-123"}))]);
    let home = Home::new(&format!("{BASE}[transcription]\n{}", table(&server)));
    let doctor = || home.printed(&["doctor"]);
    assert!(doctor().contains("it took a trial clip"));
    assert!(last_request(&server).1.contains("filename=\"voice.wav\""));
    let refused = doctor();
    assert!(refused.contains("the server answered 401") && !refused.contains("sk-123"), "{refused}");
}

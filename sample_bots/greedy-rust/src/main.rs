//! The connection to the referee. The play itself is in strategy.rs.

mod params;
mod strategy;

/// The types of proto/handfoot/v1/bot.proto.
mod pb {
    tonic::include_proto!("handfoot.v1");
}

use std::collections::HashMap;
use std::env;
use std::error::Error;
use std::process::ExitCode;

use tokio::sync::mpsc;
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::transport::Endpoint;

use pb::play_request::Kind as Reply;
use pb::play_response::Kind as Message;
use pb::referee_service_client::RefereeServiceClient;
use strategy::Strategy;

/// How many games this process will play at once under --batch.
const MAX_GAMES: u32 = 1024;

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    let (Ok(address), Ok(token)) = (env::var("HANDFOOT_ADDRESS"), env::var("HANDFOOT_TOKEN"))
    else {
        eprintln!("HANDFOOT_ADDRESS and HANDFOOT_TOKEN are not set. Try: handfoot match . greedy");
        return ExitCode::FAILURE;
    };
    match play(&address, token).await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("The stream to the referee at {address} failed: {error:?}");
            ExitCode::FAILURE
        }
    }
}

/// Replies to every message until the referee ends the stream.
async fn play(address: &str, token: String) -> Result<(), Box<dyn Error>> {
    let uri = if address.starts_with("unix:") {
        address.to_owned()
    } else {
        format!("http://{address}")
    };
    let channel = Endpoint::from_shared(uri)?.connect().await?;
    let mut referee = RefereeServiceClient::new(channel).max_decoding_message_size(usize::MAX);

    let (replies, outgoing) = mpsc::unbounded_channel();
    let send = |request_id, reply| {
        // This fails only once the stream is over, and reading from it then tells why.
        let _ = replies.send(pb::PlayRequest {
            request_id,
            kind: Some(reply),
        });
    };
    let hello = pb::Hello {
        token,
        protocol_revision: 2,
        rules_revision: 2,
        max_games: MAX_GAMES,
    };
    send(0, Reply::Hello(hello));

    let outgoing = UnboundedReceiverStream::new(outgoing);
    let mut messages = referee.play(outgoing).await?.into_inner();
    let mut games = HashMap::new();
    while let Some(message) = messages.message().await? {
        send(message.request_id, reply_to(message.kind, &mut games));
    }
    Ok(())
}

fn reply_to(message: Option<Message>, games: &mut HashMap<u32, Strategy>) -> Reply {
    match message {
        Some(Message::Questions(batch)) => {
            let answers = batch.questions.iter().map(|question| {
                let strategy = games.get_mut(&question.game_id).expect("a started game");
                pb::Answer {
                    game_id: question.game_id,
                    actions: vec![strategy.act(question)],
                    follow_ups: strategy.follow_ups(),
                    ..Default::default()
                }
            });
            return Reply::Answers(pb::Answers {
                answers: answers.collect(),
            });
        }
        Some(Message::Starts(starts)) => {
            for start in &starts.games {
                games.insert(start.game_id, Strategy::new(start));
            }
        }
        Some(Message::Ends(ends)) => {
            for end in &ends.games {
                games.remove(&end.game_id);
            }
        }
        None => {} // a kind from a later revision
    }
    Reply::Ack(pb::Ack {})
}

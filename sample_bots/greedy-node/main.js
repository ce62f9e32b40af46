// The connection to the referee. The play itself is in strategy.js.

import { fileURLToPath } from "node:url";

import grpc from "@grpc/grpc-js";
import protoLoader from "@grpc/proto-loader";

import { Strategy } from "./strategy.js";

/** How many games this process will play at once under --batch. */
const MAX_GAMES = 1024;

const PROTOCOL = fileURLToPath(new URL("proto/handfoot/v1/bot.proto", import.meta.url));

/** Replies to every message until the referee ends the stream. */
async function play(address, token) {
  // Without `defaults`, a zero or an empty list would arrive as undefined.
  const options = { defaults: true, oneofs: true, enums: String, longs: Number };
  const protocol = grpc.loadPackageDefinition(protoLoader.loadSync(PROTOCOL, options));
  const referee = new protocol.handfoot.v1.RefereeService(address, grpc.credentials.createInsecure(), {
    "grpc.enable_http_proxy": 0,
    "grpc.max_receive_message_length": -1,
  });

  const stream = referee.play();
  stream.write({ hello: { token, protocolRevision: 2, rulesRevision: 2, maxGames: MAX_GAMES } });

  const games = new Map();
  for await (const message of stream) {
    // Report a fault now, while the stream is open: once it closes, the referee soon kills this process.
    const reply = await replyTo(message, games).catch(fail);
    stream.write({ requestId: message.requestId, ...reply });
  }
  referee.close();
}

async function replyTo(message, games) {
  switch (message.kind) {
    case "questions": {
      const answers = message.questions.questions.map(async (question) => {
        const strategy = games.get(question.gameId);
        const action = await strategy.act(question);
        return { gameId: question.gameId, actions: [action], followUps: strategy.followUps?.() };
      });
      return { answers: { answers: await Promise.all(answers) } };
    }
    case "starts":
      for (const start of message.starts.games) games.set(start.gameId, new Strategy(start));
      break;
    case "ends":
      for (const end of message.ends.games) games.delete(end.gameId);
      break;
  }
  return { ack: {} };
}

function fail(reason) {
  console.error(reason);
  process.exit(1);
}

const { HANDFOOT_ADDRESS, HANDFOOT_TOKEN } = process.env;
if (!HANDFOOT_ADDRESS || !HANDFOOT_TOKEN) {
  fail("HANDFOOT_ADDRESS and HANDFOOT_TOKEN are not set. Try: handfoot match . greedy");
}
try {
  await play(HANDFOOT_ADDRESS, HANDFOOT_TOKEN);
} catch (error) {
  fail(`The stream to the referee at ${HANDFOOT_ADDRESS} failed: ${error.message}`);
}

package bot;

import handfoot.v1.Ack;
import handfoot.v1.Answer;
import handfoot.v1.Answers;
import handfoot.v1.GameEnd;
import handfoot.v1.GameStart;
import handfoot.v1.Hello;
import handfoot.v1.PlayRequest;
import handfoot.v1.PlayResponse;
import handfoot.v1.Question;
import handfoot.v1.RefereeServiceGrpc;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.StatusException;
import java.util.HashMap;
import java.util.Map;
import java.util.logging.Level;
import java.util.logging.Logger;

/** The connection to the referee. The play itself is in {@link Strategy}. */
public final class Main {
  /** How many games this process will play at once under --batch. */
  private static final int MAX_GAMES = 1024;

  /** It would warn, harmlessly, that a Unix socket has no keep-alive option. */
  private static final Logger NETTY = Logger.getLogger("io.grpc.netty.shaded.io.netty.bootstrap");

  private final Map<Integer, Strategy> games = new HashMap<>();

  private Main() {}

  public static void main(String[] args) throws InterruptedException {
    String address = System.getenv("HANDFOOT_ADDRESS");
    String token = System.getenv("HANDFOOT_TOKEN");
    if (address == null || token == null) {
      fail("HANDFOOT_ADDRESS and HANDFOOT_TOKEN are not set. Try: handfoot match . greedy");
    }
    NETTY.setLevel(Level.SEVERE);
    try {
      new Main().play(address, token);
    } catch (StatusException error) {
      fail("The stream to the referee at " + address + " failed: " + error.getMessage());
    }
  }

  private static void fail(String reason) {
    System.err.println(reason);
    System.exit(1);
  }

  /** Replies to every message until the referee ends the stream. */
  private void play(String address, String token) throws InterruptedException, StatusException {
    ManagedChannel channel =
        Grpc.newChannelBuilder(address, InsecureChannelCredentials.create())
            .proxyDetector(target -> null) // the referee is on this machine, so never use a proxy
            .maxInboundMessageSize(Integer.MAX_VALUE)
            .build();
    var stream = RefereeServiceGrpc.newBlockingV2Stub(channel).play();

    var hello =
        Hello.newBuilder()
            .setToken(token)
            .setProtocolRevision(2)
            .setRulesRevision(2)
            .setMaxGames(MAX_GAMES);
    stream.write(PlayRequest.newBuilder().setHello(hello).build());

    PlayResponse message;
    while ((message = stream.read()) != null) {
      stream.write(replyTo(message));
    }
    channel.shutdownNow();
  }

  private PlayRequest replyTo(PlayResponse message) {
    var reply = PlayRequest.newBuilder().setRequestId(message.getRequestId());
    switch (message.getKindCase()) {
      case QUESTIONS -> {
        var answers = Answers.newBuilder();
        for (Question question : message.getQuestions().getQuestionsList()) {
          Strategy strategy = games.get(question.getGameId());
          answers.addAnswers(
              Answer.newBuilder()
                  .setGameId(question.getGameId())
                  .addActions(strategy.act(question))
                  .addAllFollowUps(strategy.followUps()));
        }
        return reply.setAnswers(answers).build();
      }
      case STARTS -> {
        for (GameStart start : message.getStarts().getGamesList()) {
          games.put(start.getGameId(), new Strategy(start));
        }
      }
      case ENDS -> {
        for (GameEnd end : message.getEnds().getGamesList()) {
          games.remove(end.getGameId());
        }
      }
      default -> {} // a kind from a later revision
    }
    return reply.setAck(Ack.getDefaultInstance()).build();
  }
}

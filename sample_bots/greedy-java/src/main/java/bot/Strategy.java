package bot;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import handfoot.v1.Action;
import handfoot.v1.ActionKind;
import handfoot.v1.ActionPattern;
import handfoot.v1.GameStart;
import handfoot.v1.Question;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/**
 * Plays one seat of one game: it takes every pile and lays whatever it can. Keep what you want to
 * remember here.
 */
final class Strategy {
  private static final Set<ActionKind> EAGER =
      EnumSet.of(
          ActionKind.ACTION_KIND_TAKE,
          ActionKind.ACTION_KIND_MELD,
          ActionKind.ACTION_KIND_ADD,
          ActionKind.ACTION_KIND_RED,
          ActionKind.ACTION_KIND_YES);

  /** The values of the parameters that bot.toml declares. */
  private static final JsonObject PARAMS =
      JsonParser.parseString(System.getenv().getOrDefault("HANDFOOT_PARAMS", "{}"))
          .getAsJsonObject();

  /** The smallest pile that it takes. */
  private static final int TAKE_FROM =
      PARAMS.has("take_from") ? PARAMS.get("take_from").getAsInt() : 0;

  /** Called off the clock, with the rules, your seat and a seed. */
  Strategy(GameStart start) {}

  /**
   * Lists what the referee may play after the action from {@link #act} without asking again, which
   * saves time. Return an empty list to make every decision in {@link #act}.
   */
  List<ActionPattern> followUps() {
    return EAGER.stream().map(kind -> ActionPattern.newBuilder().setKind(kind).build()).toList();
  }

  /** Chooses one of the question's legal actions. */
  Action act(Question question) {
    boolean startsTurn = question.getLegal(0).getKind() == ActionKind.ACTION_KIND_DRAW;
    if (startsTurn && question.getView().getPileCount() < TAKE_FROM) {
      return question.getLegal(0);
    }
    for (Action action : question.getLegalList()) {
      if (EAGER.contains(action.getKind())) {
        return action;
      }
    }

    // The card it holds fewest of. A tie goes to the one listed last, which sheds threes first.
    Action choice = question.getLegal(0); // draw, if there is no discard
    int fewest = Integer.MAX_VALUE;
    for (Action action : question.getLegalList()) {
      int held = Collections.frequency(question.getView().getHandList(), action.getCard());
      if (action.getKind() == ActionKind.ACTION_KIND_DISCARD && held <= fewest) {
        choice = action;
        fewest = held;
      }
    }
    return choice;
  }
}

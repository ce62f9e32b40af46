package bot;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import handfoot.v1.Action;
import handfoot.v1.ActionKind;
import handfoot.v1.ActionPattern;
import handfoot.v1.Card;
import handfoot.v1.GameStart;
import handfoot.v1.Meld;
import handfoot.v1.Question;
import handfoot.v1.Rules;
import handfoot.v1.Team;
import handfoot.v1.View;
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

  /** The smallest meld that may become a clean canasta. */
  private static final int KEEP_CLEAN_FROM = 4;

  /** The values of the parameters that bot.toml declares. */
  private static final JsonObject PARAMS =
      JsonParser.parseString(System.getenv().getOrDefault("HANDFOOT_PARAMS", "{}"))
          .getAsJsonObject();

  /** The smallest pile that it takes. */
  private static final int TAKE_FROM =
      PARAMS.has("take_from") ? PARAMS.get("take_from").getAsInt() : 0;

  private final Rules rules;

  /** Called off the clock, with the rules, your seat and a seed. */
  Strategy(GameStart start) {
    rules = start.getRules();
  }

  /**
   * Lists what the referee may play after the action from {@link #act} without asking again, which
   * saves time. Return an empty list to make every decision in {@link #act}.
   */
  List<ActionPattern> followUps() {
    if (rules.getOutClean() > 0) {
      return List.of(); // act chooses where each wild goes
    }
    return EAGER.stream().map(kind -> ActionPattern.newBuilder().setKind(kind).build()).toList();
  }

  /** Chooses one of the question's legal actions. */
  Action act(Question question) {
    boolean startsTurn = question.getLegal(0).getKind() == ActionKind.ACTION_KIND_DRAW;
    int pile = question.getView().getPileCount();
    int onOffer = rules.getTakeCards() > 0 ? Math.min(pile, rules.getTakeCards()) : pile;
    if (startsTurn && onOffer < TAKE_FROM) {
      return question.getLegal(0);
    }
    for (Action action : question.getLegalList()) {
      if (EAGER.contains(action.getKind()) && !spoilsNeededCanasta(question.getView(), action)) {
        return action;
      }
    }

    // The card it holds fewest of. A tie goes to the one listed last, which sheds threes first.
    Action choice = question.getLegal(0); // a draw or a forced lay, if there is no discard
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

  /** Whether it adds a wild to a clean meld, while the team needs a clean canasta to go out. */
  private boolean spoilsNeededCanasta(View view, Action action) {
    Team us = view.getTeams(view.getSeat() % 2);
    long clean = us.getCanastasList().stream().filter(Strategy::isClean).count();
    if (clean >= rules.getOutClean()
        || action.getKind() != ActionKind.ACTION_KIND_ADD
        || action.getWild() == Card.CARD_UNSPECIFIED) {
      return false;
    }
    for (Meld meld : us.getMeldsList()) {
      if (meld.getRank() == action.getCard()) {
        return isClean(meld) && meld.getNaturals() >= KEEP_CLEAN_FROM;
      }
    }
    return false;
  }

  private static boolean isClean(Meld meld) {
    return meld.getTwos() + meld.getJokers() == 0;
  }
}

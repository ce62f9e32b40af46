// A Hand and Foot bot. This file is the connection to the referee; the play itself is in strategy.go.
package main

import (
	"context"
	"errors"
	"io"
	"log"
	"math"
	"os"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	pb "bot/handfootv1"
)

// maxGames is how many games this process will play at once under --batch.
const maxGames = 1024

// A fixed flow-control window spares the pings with which gRPC would otherwise size it.
const windowSize = 1 << 20

func main() {
	log.SetFlags(0)
	address, token := os.Getenv("HANDFOOT_ADDRESS"), os.Getenv("HANDFOOT_TOKEN")
	if address == "" || token == "" {
		log.Fatal("HANDFOOT_ADDRESS and HANDFOOT_TOKEN are not set. Try: handfoot match . greedy")
	}
	if err := play(address, token); err != nil {
		log.Fatalf("The stream to the referee at %s failed: %v", address, err)
	}
}

// play replies to every message until the referee ends the stream.
func play(address, token string) error {
	conn, err := grpc.NewClient(address,
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithNoProxy(),
		grpc.WithStaticStreamWindowSize(windowSize),
		grpc.WithStaticConnWindowSize(windowSize),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)))
	if err != nil {
		return err
	}
	defer conn.Close()
	stream, err := pb.NewRefereeServiceClient(conn).Play(context.Background())
	if err != nil {
		return err
	}

	hello := &pb.Hello{Token: token, ProtocolRevision: 2, RulesRevision: 2, MaxGames: maxGames}
	reply := &pb.PlayRequest{Kind: &pb.PlayRequest_Hello{Hello: hello}}
	games := map[uint32]*Strategy{}
	for {
		// Send gives io.EOF once the stream is over, and Recv then tells why.
		if err := stream.Send(reply); err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		message, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		reply = replyTo(message, games)
	}
}

func replyTo(message *pb.PlayResponse, games map[uint32]*Strategy) *pb.PlayRequest {
	reply := &pb.PlayRequest{RequestId: message.RequestId, Kind: &pb.PlayRequest_Ack{Ack: &pb.Ack{}}}
	switch kind := message.Kind.(type) {
	case *pb.PlayResponse_Starts:
		for _, start := range kind.Starts.Games {
			games[start.GameId] = NewStrategy(start)
		}
	case *pb.PlayResponse_Questions:
		var answers []*pb.Answer
		for _, question := range kind.Questions.Questions {
			strategy := games[question.GameId]
			action := strategy.Act(question)
			answers = append(answers, &pb.Answer{
				GameId:    question.GameId,
				Actions:   []*pb.Action{action},
				FollowUps: strategy.FollowUps(),
			})
		}
		reply.Kind = &pb.PlayRequest_Answers{Answers: &pb.Answers{Answers: answers}}
	case *pb.PlayResponse_Ends:
		for _, end := range kind.Ends.Games {
			delete(games, end.GameId)
		}
	}
	return reply
}

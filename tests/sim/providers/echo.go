// A plugin whose every method is a stream in both directions, as a later protocol might have.

package main

import (
	"context"
	"io"
	"strings"

	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/emptypb"
)

type echoPlugin struct{ plugin.NetRPCUnsupportedPlugin }

func (echoPlugin) GRPCServer(*plugin.GRPCBroker, *grpc.Server) error { return nil }

func (echoPlugin) GRPCClient(context.Context, *plugin.GRPCBroker, *grpc.ClientConn) (any, error) {
	return nil, nil
}

// echo sends each message back twice. Then a method whose name ends in "Fail" fails.
func echo(_ any, stream grpc.ServerStream) error {
	for {
		var message emptypb.Empty // It keeps the fields that it does not know.
		if err := stream.RecvMsg(&message); err == io.EOF {
			break
		} else if err != nil {
			return err
		}
		for range 2 {
			if err := stream.SendMsg(&message); err != nil {
				return err
			}
		}
	}
	if method, _ := grpc.MethodFromServerStream(stream); strings.HasSuffix(method, "Fail") {
		return status.Error(codes.NotFound, "100% lost")
	}
	return nil
}

func serveEcho() {
	plugin.Serve(&plugin.ServeConfig{
		HandshakeConfig: plugin.HandshakeConfig{
			ProtocolVersion:  6,
			MagicCookieKey:   "TF_PLUGIN_MAGIC_COOKIE",
			MagicCookieValue: "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
		},
		Plugins: plugin.PluginSet{"provider": echoPlugin{}},
		GRPCServer: func(options []grpc.ServerOption) *grpc.Server {
			return grpc.NewServer(append(options, grpc.UnknownServiceHandler(echo), grpc.MaxRecvMsgSize(256<<20))...)
		},
	})
}

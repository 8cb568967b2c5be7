// Sends DELETE to each URL, and prints the status and the body, or "failed".
package main

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
)

func main() {
	for _, url := range os.Args[1:] {
		request, _ := http.NewRequest("DELETE", url, nil)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			fmt.Println("failed", err)
			continue
		}
		body, _ := io.ReadAll(response.Body)
		fmt.Println(response.StatusCode, strings.Join(strings.Fields(string(body)), " "))
	}
}
